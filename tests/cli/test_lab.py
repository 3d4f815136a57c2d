import re
import shutil

import pytest

from milviz._files import bundled
from milviz.cli import _lab, main


@pytest.fixture
def launches(monkeypatch):
    calls = []
    monkeypatch.setattr(_lab, "serve", lambda *call: calls.append(call) or 0)
    return calls


def test_a_checkout_uses_its_own_notebooks_and_passes_options_on(launches):
    assert main(["lab", "--port", "9000", "--no-browser"]) == 0
    ((command, folder),) = launches
    assert folder == bundled("notebooks")
    assert command[-3:] == ["--port", "9000", "--no-browser"]
    assert "00_start_here.ipynb" in " ".join(command)
    assert not any("token" in word or "password" in word for word in command)


def test_an_installed_copy_fills_the_user_s_folder_and_keeps_edits(launches, monkeypatch, tmp_path):
    monkeypatch.setattr(_lab, "is_checkout", lambda: False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    main(["lab"])
    folder = tmp_path / "milviz-course"
    edited, lost = folder / "00_start_here.ipynb", next(folder.glob("images/*"))
    edited.write_bytes(b"my work")
    lost.unlink()
    main(["lab"])
    assert edited.read_bytes() == b"my work"
    assert lost.exists()
    assert [call[1] for call in launches] == [folder, folder]


def test_an_upgrade_names_the_newer_lessons_and_keeps_the_copies(
    launches, monkeypatch, tmp_path, capsys
):
    def newer():
        assert main(["lab", "--dir", str(mine)]) == 0
        return re.findall(r"(\d\d)_\w+\.ipynb", capsys.readouterr().out)

    shipped, mine = shutil.copytree(bundled("notebooks"), tmp_path / "shipped"), tmp_path / "mine"
    monkeypatch.setattr(_lab, "bundled", lambda _: shipped)
    assert newer() == []
    for name in ("01_bags.ipynb", "02_codebook.ipynb"):
        (mine / name).write_bytes(b"my work")
    assert newer() == []
    for name in ("02_codebook.ipynb", "03_mivlad.ipynb"):
        (shipped / name).write_bytes(b"new")
    assert newer() == newer() == ["02", "03"]
    kept = (mine / "02_codebook.ipynb").rename(mine / "old.ipynb")
    assert newer() == ["03"]
    assert (kept.read_bytes(), (mine / "02_codebook.ipynb").read_bytes()) == (b"my work", b"new")
    shutil.rmtree(mine / ".milviz")  # as release 0.1.0 left a folder
    assert "03" in newer()


def test_a_folder_that_cannot_be_made_gets_a_message(launches, tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["lab", "--dir", str(tmp_path / "file")]) == 1
    assert "milviz lab:" in capsys.readouterr().err
