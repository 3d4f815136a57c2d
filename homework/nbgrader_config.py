"""Settings for nbgrader; see docs/homework.md."""

import os
import sys
from pathlib import Path

from nbgrader.converters import Autograde

c = get_config()  # noqa: F821

# The marker imports from this folder. Students' kernels import only from kernel/.
here = Path(__file__).resolve().parent
sys.path.insert(0, str(here))
paths = [str(here / "kernel"), os.getenv("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

# The sheets hold no solutions to clear: those are in answers.py.
c.ClearSolutions.enabled = False

# Two steps of our own. The first goes ahead of nbgrader's; the second replaces its Execute.
# nbgrader reads this file twice, so `prepend` would add the first of them twice.
before = Autograde.sanitize_preprocessors.default()
_execute, *after = Autograde.autograde_preprocessors.default()
c.Autograde.sanitize_preprocessors = ["marking.MendCells", *before]
c.Autograde.autograde_preprocessors = ["marking.Mark", *after]
c.Execute.iopub_timeout = 20

c.GenerateFeedback.exporter_class = "feedback_page.Page"
c.GenerateFeedback.preprocessors = ["nbgrader.preprocessors.GetGrades"]
c.GenerateFeedback.force = True  # or a page would keep its old score after marking again

# downloaded/class1/archive/NAME.ipynb is NAME's class1. No NAME starts like a spreadsheet formula.
c.FileNameCollectorPlugin.named_regexp = (
    r".*[/\\](?P<file_id>[^/\\]+)[/\\]extracted[/\\](?P<student_id>\w[^/\\]*)\.ipynb$"
)
