"""``milviz site``: write the course as static pages."""

import argparse
from pathlib import Path

from milviz.cli._preview import preview


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write the pages")
    parser.add_argument(
        "--live",
        action="store_true",
        help="run the explorers and exercises in the reader's browser. The build needs Node.js "
        "and, once, the network; the pages need a web server, though any static one will do",
    )
    parser.add_argument(
        "--lessons",
        nargs="+",
        metavar="N",
        help="only these lessons, by number or name, as in --lessons 1 2 3 (default: all)",
    )
    parser.add_argument(
        "--notebooks",
        type=Path,
        metavar="FOLDER",
        help="run your own notebooks from this folder, as its course.toml says if it has one "
        "(default: the course's)",
    )
    parser.add_argument(
        "--preview",
        action="store_true",
        help="serve DIR to this computer until Ctrl-C. It is built first if it holds no site, or "
        "if --live, --lessons or --notebooks is given",
    )
    parser.add_argument("--port", type=int, default=8000, help="for --preview (default: 8000)")


def run(arguments: argparse.Namespace) -> int:
    from milviz.site import build

    index = arguments.folder.expanduser() / "index.html"
    options = arguments.notebooks, arguments.lessons, arguments.live
    if any(options) or not (arguments.preview and index.is_file()):
        index = build(arguments.folder, *options)
    if arguments.preview:
        preview(index.parent, arguments.port)
    elif arguments.live:
        print(f'To try it, run: milviz site "{index.parent}" --preview')
    else:
        print(f"Open {index.as_uri()}")
    return 0
