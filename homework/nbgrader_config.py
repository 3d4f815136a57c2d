"""Settings for nbgrader; see docs/homework.md."""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821

# The answers are in answers.py, which only the marking kernels can import.
c.ClearSolutions.enabled = False
here = str(Path(__file__).resolve().parent)
paths = [here, os.getenv("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

# Two steps of our own. The first goes ahead of nbgrader's; the second follows its Execute.
sys.path.insert(0, here)
c.Autograde.sanitize_preprocessors.prepend(["tidying.MendCells"])
c.Autograde.autograde_preprocessors.insert(1, "tidying.PlainFeedback")

# downloaded/class1/archive/NAME.ipynb is NAME's class1. No NAME starts like a spreadsheet formula.
c.FileNameCollectorPlugin.named_regexp = (
    r".*[/\\](?P<file_id>[^/\\]+)[/\\]extracted[/\\](?P<student_id>\w[^/\\]*)\.ipynb$"
)
# Seconds for each cell. Tests take a fraction of one, but a busy computer is slow to import.
c.Execute.timeout_func = lambda cell: 10 if "HIDDEN TESTS" in cell.source else 90
c.Execute.iopub_timeout = 20
