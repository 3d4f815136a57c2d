"""Timing that holds up on a busy machine: one thread, CPU time, interleaved rounds."""

import multiprocessing
import platform
import signal
import statistics
import time
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits


def cpu_seconds(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each job's median CPU time. Every round runs every job once, so all share the same noise."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    with threadpool_limits(1):
        for _ in range(rounds):
            for name, job in jobs.items():
                start = time.process_time()
                job()
                times[name].append(time.process_time() - start)
    return {name: statistics.median(values) for name, values in times.items()}


def within(seconds: float, job: Callable[[], object]) -> object:
    """The job's result, or None if it needs more CPU time. It runs in a fork, so not on Windows."""

    def run() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # ends the process, even inside a C solver
        sender.send(job())

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run)
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode != -signal.SIGPROF:
            raise RuntimeError(f"The job's process ended with code {child.exitcode}.") from None
        return None
    finally:
        child.join()


def print_header(*columns: str) -> None:
    print(
        f"\n{platform.machine()}, Python {platform.python_version()}, numpy {np.__version__}, "
        f"scikit-learn {sklearn.__version__}\n"
    )
    print_row(columns)
    print("|" + "---|" * len(columns))


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
