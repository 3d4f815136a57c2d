"""``milviz demo``: the explorers as a Voilà app."""

import argparse
import os

from jupyter_client.kernelspec import KernelSpecManager

from milviz._files import bundled
from milviz.cli._lab import serve
from milviz.demo import JUPYTER_FILES

PASSES_OPTIONS = True
NOTEBOOK = "demo/explorers.ipynb"


class OwnKernel(KernelSpecManager):
    """Offers this Python alone: a kernel registered as "python3" may belong to another."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ip",
        default="127.0.0.1",
        help="the address to listen on (default: %(default)s, this computer alone). With any "
        "other, add --token=WORD unless you trust everyone on the network",
    )
    parser.epilog = "Other options, such as --port 9000 or --no-browser, go to Voilà."


def run(arguments: argparse.Namespace) -> int:
    notebook = bundled("notebooks") / NOTEBOOK
    # Jupyter finds the installed template unaided only under some ways of installing.
    searched = [str(JUPYTER_FILES), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, searched))
    given = {word.partition("=")[0] for word in arguments.extra}
    ours = {
        "--Voila.ip": arguments.ip,
        "--kernel_spec_manager_class": f"{__name__}.{OwnKernel.__name__}",
        # A phone that leaves the room never says that its page was closed.
        "--MappingKernelManager.cull_idle_timeout": 300,
    }
    options = [f"{name}={value}" for name, value in ours.items() if name not in given]
    return serve(["voila", notebook.name, *options, *arguments.extra], notebook.parent)
