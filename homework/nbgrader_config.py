"""Settings for nbgrader; see docs/homework.md."""

import os
import sys
from pathlib import Path

from nbgrader.converters import Autograde

c = get_config()  # noqa: F821

# The answers are in answers.py, which only the marking kernels can import.
c.ClearSolutions.enabled = False
here = str(Path(__file__).resolve().parent)
paths = [here, os.getenv("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

# Two steps of our own. The first goes ahead of nbgrader's; the second follows its Execute.
# nbgrader reads this file twice, so `prepend` and `insert` would add each of them twice.
sys.path.insert(0, here)
before = Autograde.sanitize_preprocessors.default()
execute, *after = Autograde.autograde_preprocessors.default()
c.Autograde.sanitize_preprocessors = ["tidying.MendCells", *before]
c.Autograde.autograde_preprocessors = [execute, "tidying.PlainFeedback", *after]

# downloaded/class1/archive/NAME.ipynb is NAME's class1. No NAME starts like a spreadsheet formula.
c.FileNameCollectorPlugin.named_regexp = (
    r".*[/\\](?P<file_id>[^/\\]+)[/\\]extracted[/\\](?P<student_id>\w[^/\\]*)\.ipynb$"
)
# Seconds for each cell. Tests take a fraction of one, but a busy computer is slow to import.
c.Execute.timeout_func = lambda cell: 10 if "HIDDEN TESTS" in cell.source else 90
c.Execute.iopub_timeout = 20
