"""The ``milviz`` command.

Each subcommand is a module ``_NAME`` with ``add_arguments(parser)`` and ``run(arguments) -> int``.
A module that sets ``PASSES_OPTIONS`` gets the options it does not know as ``arguments.extra``.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import milviz

__all__ = ["main"]

_COMMANDS = {
    "lab": "open the course in JupyterLab",
    "demo": "open the explorers as an app, with no code on show",
    "site": "write the course as static pages",
    "benchmark": "compare the methods on named sets or on your files",
    "doctor": "find out why widgets are blank",
    "links": "print the Binder and Colab links for a repository",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot hold every character
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="milviz", description="Watch multiple-instance learning work."
    )
    parser.add_argument("--version", action="version", version=f"milviz {milviz.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in _COMMANDS.items()
    }
    if not words or words[0] not in _COMMANDS:
        parser.parse_args(words or ["--help"])  # prints, then exits

    command = import_module(f"milviz.cli._{words[0]}")
    chosen = parsers[words[0]]
    command.add_arguments(chosen)
    if getattr(command, "PASSES_OPTIONS", False):
        arguments, extra = chosen.parse_known_args(words[1:])
        arguments.extra = extra
    else:
        arguments = chosen.parse_args(words[1:])
    try:
        return int(command.run(arguments))
    except (ValueError, OSError) as error:
        print(f"milviz {words[0]}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
