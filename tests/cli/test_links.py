import re
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from nbgitpuller import GitPuller

from milviz._files import bundled
from milviz.cli import main


def links(capsys, *words):
    assert main(["links", *words]) == 0
    return [urlsplit(u) for u in re.findall(r"\((\S+)\)$", capsys.readouterr().out, re.MULTILINE)]


@pytest.mark.parametrize(
    "name",
    [
        "owner/my.course",
        "https://github.com/owner/my.course/",
        "git@github.com:owner/my.course.git",
    ],
)
def test_both_badges_open_files_that_exist(capsys, name):
    for link, app in zip(links(capsys, name)[:2], ["lab/tree/", "voila/render/"], strict=True):
        assert (link.netloc, link.path) == ("mybinder.org", "/v2/gh/owner/my.course/HEAD")
        (path,) = parse_qs(link.query)["urlpath"]
        assert path.startswith(app)
        assert (bundled("notebooks").parent / path.removeprefix(app)).is_file()


def test_a_branch_and_a_hub(capsys):
    hub = "https://hub.example.org/jupyter/hub/login"
    lab, *_, pull = links(capsys, "owner/repo", "--ref", "term/2", "--hub", hub)
    assert lab.path.endswith("/repo/term%2F2")
    assert pull.path == "/jupyter/hub/user-redirect/git-pull"
    assert parse_qs(pull.query) == {
        "repo": ["https://github.com/owner/repo"],
        "urlpath": ["lab/tree/repo/notebooks/00_start_here.ipynb"],
        "branch": ["term/2"],
    }


@pytest.mark.parametrize("ref", [[], ["--ref", "autumn"]])
def test_the_hub_link_survives_a_second_visit_which_a_tag_does_not(capsys, tmp_path, ref):
    def git(*words):
        author = ["-c", "user.name=Teacher", "-c", "user.email=teacher@example.org"]
        subprocess.run(["git", *author, *words], cwd=course, check=True, capture_output=True)

    def publish(name):
        (course / name).write_bytes(b"lesson")
        git("add", name)
        git("commit", "-m", name)

    def visit(branch, home):
        list(GitPuller(course.as_uri(), str(tmp_path / home), branch=branch).pull())
        return {path.name: path.read_bytes() for path in (tmp_path / home).glob("0*")}

    (course := tmp_path / "course").mkdir()
    git("init", "--initial-branch", "autumn" if ref else "main")
    publish("01")
    git("tag", "frozen")
    *_, link = links(capsys, "owner/repo", *ref, "--hub", "https://hub.example.org")
    (branch,) = parse_qs(link.query).get("branch", [None])
    assert visit(branch, "home") == visit("frozen", "tagged") == {"01": b"lesson"}
    (tmp_path / "home/01").write_bytes(b"my work")
    publish("02")
    assert visit(branch, "home") == {"01": b"my work", "02": b"lesson"}
    with pytest.raises(subprocess.CalledProcessError):
        visit("frozen", "tagged")


def test_a_hub_link_with_a_ref_comes_with_a_caution(capsys):
    main(["links", "owner/repo", "--ref", "v1", "--hub", "https://hub.example.org"])
    assert "'v1' is a branch" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", [["repo"], ["a/b/c"], ["a b/c"], ["a/.."], ["a/b)"], ["a/b", "--hub", "hub"]]
)
def test_a_bad_name_prints_no_link(capsys, words):
    assert main(["links", *words]) == 1
    printed = capsys.readouterr()
    assert not printed.out
    assert repr(words[-1]) in printed.err
