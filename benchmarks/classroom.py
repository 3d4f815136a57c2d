"""What each lesson asks of a shared machine: python benchmarks/classroom.py [LESSON ...]

Each lesson runs in a fresh kernel, in a folder with a space in its name, with an empty home and a
locale that is not UTF-8. The exit status is 1 if a kernel passes 500 MB, writes outside that folder
and home, or reads or writes text without naming its encoding.
"""

import json
import os
import sys
import tempfile
import threading
from pathlib import Path
from subprocess import DEVNULL

import psutil

from milviz._files import bundled
from milviz.site._course import read_course
from milviz.site._lessons import executed

LIMIT_MB = 500
# Runs in the kernel. Its own high-water mark catches peaks that sampling would miss.
_WATCH = """
import os as _os, sys as _sys, warnings as _warnings
_written, _unnamed = set(), set()

def _audit(event, arguments):
    if event == "open" and arguments[2] & (_os.O_WRONLY | _os.O_RDWR):
        paths = arguments[:1]
    elif event in ("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.rename"):
        paths = arguments[: 2 if event == "os.rename" else 1]
    else:
        return
    _written.update(_os.path.realpath(_os.fsdecode(p)) for p in paths if not isinstance(p, int))

def _note(message, category, filename, lineno, *_):
    in_a_cell = "ipykernel_" in filename or "interactiveshell" in filename  # IPython wraps open
    ours = in_a_cell or "milviz" in filename.split(_os.sep)[-5:]
    if category is EncodingWarning and ours:
        _unnamed.add(f"{_os.path.basename(filename)}:{lineno}")

_sys.addaudithook(_audit)
_warnings.showwarning = _note
"""
_REPORT = """
import json as _json, psutil as _psutil
_peak = getattr(_psutil.Process().memory_info(), "peak_wset", 0)
if _os.path.exists("/proc/self/status"):
    with open("/proc/self/status", encoding="ascii", errors="replace") as _status:
        _peak = 1024 * next(int(_l.split()[1]) for _l in _status if _l.startswith("VmHWM"))
_seconds = sum(_psutil.Process().cpu_times()[:4])
print(_json.dumps([_peak, _seconds, sorted(_written), sorted(_unnamed)]))
"""


def _sample(readings: list[int], finished: threading.Event) -> None:
    """The memory of the kernel and any workers that it starts, together."""
    while not finished.wait(0.25):
        try:
            readings.append(sum(p.memory_info().rss for p in psutil.Process().children(True)))
        except psutil.Error:  # one has just ended
            continue


def measure(lesson: Path) -> dict:
    readings, finished = [0], threading.Event()
    sampler = threading.Thread(target=_sample, args=(readings, finished), daemon=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve() / "a student"
        folder, temporary = home / "my course", home / "tmp"
        for made in (folder, temporary):
            made.mkdir(parents=True)
        elsewhere = ("XDG_", "MPL", "IPYTHON", "MILVIZ_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(elsewhere)}
        environment |= {"HOME": str(home), "USERPROFILE": str(home), "TMPDIR": str(temporary)}
        environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        environment |= {"PYTHONWARNDEFAULTENCODING": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        sampler.start()
        try:
            report = executed(lesson, folder, _WATCH, _REPORT, env=environment, stderr=DEVNULL)[-1]
        finally:
            finished.set()
        peak, seconds, written, unnamed = json.loads(report.outputs[-1].text)
        kept = sorted(path.name for path in folder.iterdir())
    # joblib tries a semaphore in shared memory as it is imported; that is no file on a disk.
    harmless = (home, os.devnull, "/dev/shm")
    outside = [p for p in written if not any(map(Path(p).is_relative_to, harmless))]
    megabytes = max(peak, *readings) / 1e6
    return {"MB": megabytes, "seconds": seconds, "kept": kept, "outside": outside, "text": unnamed}


def main(wanted: list[str]) -> int:
    from _timing import print_header, print_row

    print_header("Lesson", "Peak MB", "CPU seconds", "Files saved", "Faults")
    failed = False
    for lesson in read_course(bundled("notebooks"), wanted).lessons:
        found = measure(lesson)
        faults = [f"over {LIMIT_MB} MB"] * (found["MB"] > LIMIT_MB)
        faults += [f"writes {path}" for path in found["outside"]]
        faults += [f"no encoding at {place}" for place in found["text"]]
        lists = (", ".join(words) or "none" for words in (found["kept"], faults))
        print_row([lesson.stem, f"{found['MB']:.0f}", f"{found['seconds']:.0f}", *lists])
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
