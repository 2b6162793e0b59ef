"""The machine's memory, and Python's use of it."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path


def machine_memory_gb() -> float:
    """The machine's memory, or the container's limit where that is lower."""
    import psutil

    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total / 2**30


def give_memory_back() -> None:
    """glibc keeps what a thread has freed for that thread alone: gigabytes, after one step of a large run."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
