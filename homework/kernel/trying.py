"""All of the marker that a student's kernel holds. It calls a function, and knows no answer."""

import contextlib
import json
import pickle
import sys
import traceback

import numpy as np
from IPython import get_ipython
from IPython.display import publish_display_data

REPORT = "application/x-marking"
_too_slow = []


def report(question, pickled_cases):
    """Send the marker what the notebook's function of this name gives."""
    function = get_ipython().user_ns.get(question)
    if not callable(function) or function in _too_slow:
        return
    try:
        found = attempt(function, pickle.loads(pickled_cases))
    except KeyboardInterrupt:
        _too_slow.append(function)
        raise
    publish_display_data({REPORT: json.dumps(found)})


def attempt(function, cases):
    """The result for each case, and the packages that were called on the way."""
    called = set()

    def note(frame, event, _):
        if event == "call":
            called.add(frame.f_globals.get("__name__", "").partition(".")[0])

    sys.setprofile(note)
    try:
        with contextlib.redirect_stdout(None):
            results = [_result(function, case) for case in cases]
    finally:
        sys.setprofile(None)
    return {"results": results, "called": sorted(called)}


def _result(function, case):
    try:
        value = function(*case)
    except (Exception, SystemExit) as error:
        return {"error": traceback.format_exception_only(error)[0]}
    if value is None or value is ...:
        return {"numbers": None}
    try:
        return {"numbers": np.asarray(value).astype(float, casting="same_kind").tolist()}
    except (TypeError, ValueError):
        return {"error": f"It returns a {type(value).__name__}, which is no array of numbers."}
