"""``milviz site``: write the course as static pages."""

import argparse
from pathlib import Path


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


def run(arguments: argparse.Namespace) -> int:
    from milviz.site import build

    index = build(arguments.folder, arguments.notebooks, arguments.lessons, arguments.live)
    serve = f'To try it, run python -m http.server -d "{index.parent}" and open localhost:8000'
    print(serve if arguments.live else f"Open {index.as_uri()}")
    return 0
