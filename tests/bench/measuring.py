"""What the benchmarks that build share."""
import contextlib
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from building import BuildCase  # noqa: E402


@contextlib.contextmanager
def project():
    """An empty project and home, with the end-to-end tests' helpers."""
    case = BuildCase()
    case.setUp()
    try:
        yield case
    finally:
        case.doCleanups()


def timed(title, work):
    """Returns the work's result and its wall seconds."""
    started = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    print("%-56s %8.2f s" % (title, seconds), flush=True)
    return result, seconds
