import pytest

from milviz.datasets import _download, _platelets, _webkb


@pytest.fixture(autouse=True)
def no_real_downloads(monkeypatch, tmp_path):
    """A test that serves nothing has a download address that cannot be fetched."""
    monkeypatch.setattr(_download, "ADDRESS", (tmp_path / "nowhere").as_uri() + "/")
    monkeypatch.setattr(_platelets, "ADDRESS", _download.ADDRESS)
    monkeypatch.setattr(_webkb, "ADDRESS", _download.ADDRESS)
    monkeypatch.setenv("MILVIZ_DATA", str(tmp_path / "cache"))


@pytest.fixture
def file(tmp_path):
    def write(content, name="bags.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
