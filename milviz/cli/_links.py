"""``milviz links``: the links that open a copy of the repository on Binder, Colab or a hub."""

import argparse
import re
import sys
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from milviz.cli import _colab
from milviz.cli._demo import NOTEBOOK as DEMO_NOTEBOOK
from milviz.cli._lab import _FIRST_LESSON

_REPOSITORY = re.compile(
    r"(?:(?:https://)?github\.com/|git@github\.com:)?"
    r"(?P<owner>[A-Za-z0-9][\w-]*)/(?P<name>(?!\.+/?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
_BINDER = "https://mybinder.org"
_NO_TAGS = "Make sure that {!r} is a branch: with a tag, the JupyterHub link works only once."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="OWNER/REPO", help="your public copy on GitHub")
    parser.add_argument(
        "--ref", help="a branch, or a tag unless --hub is given (default: the main branch)"
    )
    parser.add_argument(
        "--hub", metavar="URL", help="also print an nbgitpuller link for this JupyterHub"
    )
    parser.add_argument(
        "--colab",
        metavar="DIR",
        type=Path,
        help="also write Colab's copies of the lessons here, as the Colab workflow does on GitHub",
    )


def run(arguments: argparse.Namespace) -> int:
    found = _REPOSITORY.fullmatch(arguments.repository.strip())
    if not found:
        raise ValueError(f"Name a GitHub repository as OWNER/REPO; got {arguments.repository!r}.")
    owner, name = found.groups()
    launch = f"{_BINDER}/v2/gh/{owner}/{name}/{quote(arguments.ref or 'HEAD', safe='')}"
    pages = {
        "Open the course in JupyterLab": f"lab/tree/notebooks/{_FIRST_LESSON}",
        "Open the demo": f"voila/render/notebooks/{DEMO_NOTEBOOK}",
    }
    # Binder's own badge is the same picture for both, so each stands beside its words.
    lines = [
        f"[![Binder]({_BINDER}/badge_logo.svg) {words}]({launch}?{urlencode({'urlpath': path})})"
        for words, path in pages.items()
    ]
    repository, ref = f"{owner}/{name}", arguments.ref or "main"
    lines.append(f"[Open the course on Colab]({_colab.link(repository, ref, _FIRST_LESSON)})")
    if arguments.hub is not None:
        lines.append(_hub_link(arguments.hub, owner, name, arguments.ref))
        if arguments.ref:
            print(_NO_TAGS.format(arguments.ref), file=sys.stderr)
    if arguments.colab:
        _colab.write_copies(arguments.colab.expanduser(), repository, ref)
    print("\n\n".join(lines))
    return 0


def _hub_link(hub: str, owner: str, name: str, ref: str | None) -> str:
    address = urlsplit(hub)
    if address.scheme not in ("http", "https") or not address.netloc:
        raise ValueError(f"--hub must be an address that begins with https://; got {hub!r}.")
    prefix = re.sub(r"/hub(/.*)?$", "", address.path).rstrip("/")
    query = {
        "repo": f"https://github.com/{owner}/{name}",
        "urlpath": f"lab/tree/{name}/notebooks/{_FIRST_LESSON}",
    } | ({"branch": ref} if ref else {})
    pull = f"{address.scheme}://{address.netloc}{prefix}/hub/user-redirect/git-pull"
    return f"[Open the course on JupyterHub]({pull}?{urlencode(query)})"
