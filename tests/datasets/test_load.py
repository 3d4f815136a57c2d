import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from milviz import MiVLAD, charts, evaluation
from milviz.datasets import _download, _named, _platelets, _webkb, load
from tests.datasets.samples import SHARED, andrews, assert_sample, needs_shared

CONTENT = andrews()
NAME = "fox_100x100_matlab.mat"


@pytest.mark.parametrize(
    ("name", "counts"), [("musk1", (92, 47, 476, 166)), ("musk2", (102, 39, 6598, 166))]
)
def test_musk(name, counts):
    data = load(name)
    assert (len(data), data.y.sum(), *np.concatenate(data.bags).shape) == counts
    assert (data.name, data.feature_names[0], set(data.y)) == (name, "f1", {0, 1})


def test_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match=r"'musk1'.*'corel2000'.*'zebra'"):
        load("zebra")


@needs_shared
def test_checksums_are_those_of_the_real_files():
    for name in _named.FILES.values():
        raw = (SHARED / "benchmarks" / name).read_bytes()
        assert hashlib.sha256(raw).hexdigest() == _named.SHA256[name]


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.server.may_answer.wait()
            self.send_response(self.server.status)
            self.send_header("Content-Length", len(self.server.body))
            self.end_headers()
            self.wfile.write(self.server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.status, served.body = [], 200, CONTENT
        served.may_answer = threading.Event()
        served.may_answer.set()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(_download, "ADDRESS", f"http://127.0.0.1:{served.server_port}/")
        monkeypatch.setitem(_named.SHA256, NAME, hashlib.sha256(CONTENT).hexdigest())
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.may_answer.set()
        served.shutdown()


def test_downloaded_once_with_progress(server, tmp_path, capsys):
    assert_sample(load("fox"))
    assert "100%" in capsys.readouterr().err
    assert_sample(load("fox"))
    assert server.asked == [f"/{NAME}"]
    assert [path.name for path in (tmp_path / "cache").iterdir()] == [NAME]


def test_a_download_is_as_readable_as_any_new_file(server, file):
    load("fox")
    other = file("", "cache/other")
    assert other.with_name(NAME).stat().st_mode == other.stat().st_mode


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(200, CONTENT[:99], "checksum"), (200, CONTENT * 2, "checksum"), (404, b"", "404")],
    ids=["cut short", "too long", "gone"],
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(server, tmp_path, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(OSError, match=cause):
        load("fox")
    assert not list((tmp_path / "cache").iterdir())
    server.status, server.body = 200, CONTENT
    assert_sample(load("fox"))


def test_with_no_answer_the_error_says_which_file_to_put_where(server, tmp_path, monkeypatch):
    monkeypatch.setattr(_download, "TIMEOUT_SECONDS", 0.05)
    server.may_answer.clear()
    with pytest.raises(OSError, match=f"(?s){NAME}.*MILVIZ_DATA") as caught:
        load("fox")
    assert f"put it in {tmp_path / 'cache'}" in str(caught.value)


def test_a_file_placed_by_hand_is_used_as_it_is(server, file):
    file(andrews(compress=True), f"cache/{NAME}")
    assert_sample(load("fox"))
    file(CONTENT[:300], f"cache/{NAME}")
    with pytest.raises(ValueError, match=f"damaged.*Delete .*{NAME}"):
        load("fox")
    assert server.asked == []


def smear_archive(*more):
    """Two photographs with a white cell on the left; the first has a platelet."""
    boxes = "filename,cell_type,xmin,xmax,ymin,ymax\na.jpg,Platelets,300,330,100,130\n"
    pixels, photograph, packed = np.full((200, 400), 200, np.uint8), io.BytesIO(), io.BytesIO()
    pixels[:, :140] = 0
    Image.fromarray(pixels).save(photograph, "JPEG")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("set/test.csv", boxes + "a.jpg,WBC,0,150,0,200\nb.jpg,WBC,0,150,0,200\n")
        for name in ("BCCD/JPEGImages/a.jpg", "BCCD/JPEGImages/b.jpg", *more):
            archive.writestr(f"set/{name}", photograph.getvalue())
    return packed.getvalue()


def test_smears_are_checked_by_the_members_that_are_used(server, monkeypatch, file, tmp_path):
    monkeypatch.setattr(_platelets, "ADDRESS", _download.ADDRESS + "commit.zip")
    monkeypatch.setattr(_platelets, "SHA256", _platelets.checksum(file(smear_archive(), "a.zip")))
    for server.body in (b"no archive", smear_archive("BCCD/JPEGImages/c.jpg")):
        with pytest.raises(OSError, match=r"(?s)commit\.zip.* as bccd\.zip.*checksum"):
            load("platelets")
    server.body = smear_archive("example.jpg")
    data = load("platelets")
    assert (data.bag_ids, data.y.tolist()) == (["a", "b"], [1, 0])
    assert 1 <= data.instance_y[0].sum() <= 4
    assert all(origin.picture().min() > 150 for origin in data.origins)
    file(server.body[:300], "cache/bccd.zip")
    with pytest.raises(ValueError, match=r"bccd\.zip is damaged.*Delete"):
        load("platelets")


@needs_shared
def test_the_checksum_is_that_of_the_real_smears():
    assert _platelets.checksum(SHARED / "benchmarks" / "bccd.zip") == _platelets.SHA256


def web_archive(n_students=5):
    """Two courses with words and one without, and pages about Ada."""
    pages = [("course", "<b>caf\xe9</b>&amp; " + "homework " * 148), ("course", "<p>exam<br>dates")]
    pages += [("course", "<img>"), ("faculty", "Professor Ada")]
    pages += [("student", "Ada likes chess")] * n_students
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for number, (category, html) in enumerate(pages):
            content = f"Server: CERN/3.0\nContent-Type: text/html\n\n{html}".encode("latin-1")
            member = tarfile.TarInfo(f"webkb/{category}/misc/http:^^example.edu^~ada^{number}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_web_pages_are_checked_by_their_counts(server, monkeypatch):
    monkeypatch.setattr(_webkb, "ADDRESS", _download.ADDRESS + "pages.gz")
    monkeypatch.setattr(_webkb, "FEWEST_PAGES", {"course": 3, "student": 5})
    for server.body in (b"no archive", web_archive()[:200], web_archive(4)):
        with pytest.raises(OSError, match=r"(?s)pages\.gz.* as webkb-data\.gtar\.gz.*contents"):
            load("course")
    server.body = web_archive(6)
    data = load("course")
    assert (data.name, data.y.tolist()) == ("course", [1, 1, 0, 0])
    assert data.bag_ids == load("course").bag_ids
    assert [len(passage.split()) for passage in data.origins[0].passages] == [100, 50]
    assert data.origins[0].passages[0].startswith("caf\xe9 & homework")
    assert data.origins[1].passages == ("exam dates",)


@pytest.mark.parametrize("name", ["course", "faculty"])
def test_only_the_pages_of_courses_are_shown(name, file):
    file(web_archive(), "cache/webkb-data.gtar.gz")
    data = load(name)
    figure = charts.evidence(data, [np.ones(len(bag)) for bag in data.bags])
    shown = " ".join(note.text for note in figure.layout.annotations)
    assert "Not shown" in shown
    assert "ada" not in f"{shown} {data.bag_ids} {data.origins}".lower()
    assert all(bag.any() for bag in data.bags)


@pytest.mark.parametrize("content", [web_archive()[:200], bytes(1024)], ids=["cut short", "empty"])
def test_damaged_web_pages_say_what_to_delete(content, file):
    file(content, "cache/webkb-data.gtar.gz")
    with pytest.raises(ValueError, match=r"webkb-data\.gtar\.gz .*Delete"):
        load("faculty")


@needs_shared
def test_the_counts_are_those_of_the_real_pages():
    assert _webkb.completeness(SHARED / "benchmarks" / "webkb-data.gtar.gz") == "complete"


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(("name", "n_positive"), [("course", 930), ("faculty", 1124)])
def test_mivlad_learns_the_real_pages(name, n_positive, monkeypatch):
    monkeypatch.setenv("MILVIZ_DATA", str(SHARED / "benchmarks"))
    data = load(name)
    assert np.bincount(data.y).tolist() == [n_positive, n_positive]
    assert evaluation.compare(data, MiVLAD(), n_folds=3, progress=False).accuracy.mean() > 0.87
