"""Trying a site on one's own computer, and what a published one must carry."""

import re
import socket
import subprocess
import sys
from http.client import HTTPConnection

import nbformat
import pytest

import milviz.site
from milviz._files import bundled
from milviz.cli import _site, main
from milviz.site import _runtime
from milviz.site._article import article
from milviz.site._notices import notices

WRONG_REGISTRY = """
import mimetypes, sys
from milviz.cli import main
for suffix in (".js", ".wasm", ".css"):
    mimetypes.add_type("text/plain", suffix)
main(["site", sys.argv[1], "--preview", "--port", "0"])
"""


@pytest.mark.slow
def test_the_preview_does_not_take_its_types_from_the_system(tmp_path):
    types = {"a.js": "text/javascript", "a.wasm": "application/wasm", "a.css": "text/css"}
    for name in [*types, "index.html"]:
        (tmp_path / name).touch()
    command = [sys.executable, "-c", WRONG_REGISTRY, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            (address,) = re.findall(r"127\.0\.0\.1:\d+", server.stdout.readline())
            for name, kind in types.items():
                (connection := HTTPConnection(address)).request("GET", f"/{name}")
                assert connection.getresponse().headers["Content-Type"] == kind
        finally:
            server.terminate()


def test_a_preview_builds_only_what_is_missing_or_asked_for(tmp_path, monkeypatch):
    done, index = [], tmp_path / "index.html"
    monkeypatch.setattr(milviz.site, "build", lambda *_: done.append("build") or index)
    monkeypatch.setattr(_site, "preview", lambda *_: done.append("serve"))
    for options in ([], [], ["--live"]):
        main(["site", str(tmp_path), "--preview", *options])
        index.touch()
    assert done == ["build", "serve", "serve", "build", "serve"]


def test_a_port_in_use_is_named(tmp_path, capsys):
    (tmp_path / "index.html").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["site", str(tmp_path), "--preview", "--port", port]) == 1
    assert f"Port {port} cannot be used" in capsys.readouterr().err


def test_a_python_without_pip_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr(_runtime, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(sys, "path", [])
    with pytest.raises(ValueError, match=r"needs pip.*uv pip install pip"):
        _runtime._fetched("wheels")


def test_only_a_lesson_with_real_smears_carries_their_notice():
    real, drawn = (bundled("notebooks") / f"{n}.ipynb" for n in ("12_pictures", "01_bags"))
    assert notices(nbformat.read(drawn, 4).cells) == []
    body = article(real, notices(nbformat.read(real, 4).cells), []).body
    assert "Copyright (c) 2017 shenggan" in body
    assert "Permission is hereby granted" in body
