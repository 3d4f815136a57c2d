"""``milviz demo``: the explorers as a Voilà app."""

import argparse

from jupyter_client.kernelspec import KernelSpecManager

from milviz._files import bundled
from milviz.cli._lab import serve, with_defaults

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
    parser.epilog = "Other options, such as --port 9000 or --no-browser, go to voila."


def run(arguments: argparse.Namespace) -> int:
    notebook = bundled("notebooks") / NOTEBOOK
    ours = {
        "--Voila.ip": arguments.ip,
        "--kernel_spec_manager_class": f"{__name__}.{OwnKernel.__name__}",
        # A phone that leaves the room never says that its page was closed.
        "--MappingKernelManager.cull_idle_timeout": 300,
        "--MappingKernelManager.cull_interval": 30,
    }
    return serve(["voila", notebook.name, *with_defaults(ours, arguments.extra)], notebook.parent)
