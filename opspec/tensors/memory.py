"""Refusing work that would not fit in memory, before it starts."""

import os
from contextlib import suppress

from opspec.errors import OpspecError

_ALWAYS_FITS = 32 * 2**20


class TooLarge(OpspecError):
    """The tensors need more memory than there is."""


def require_memory(needed: int, what: str, help: str = "use smaller tensors") -> None:
    if needed > _ALWAYS_FITS and (free := free_memory()) is not None and needed > free:
        raise TooLarge(
            f"{what} needs about {size_text(needed)} of memory, and {size_text(free)} is free", help
        )


def free_memory() -> int | None:
    """The least that the machine, the container and `ulimit -v` leave us; None if none says."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    if available := _number_in("/proc/meminfo", "MemAvailable:"):
        limits.append(available * 1024)
    for limit_file, usage_file, key in (
        ("memory.max", "memory.stat", "anon "),
        ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss "),
    ):
        if limit := _number_in(f"/sys/fs/cgroup/{limit_file}"):
            limits.append(limit - _number_in(f"/sys/fs/cgroup/{usage_file}", key))
    if limit := _number_in("/proc/self/limits", "Max address space"):
        limits.append(limit - _number_in("/proc/self/status", "VmSize:") * 1024)
    return max(0, min(limits)) if limits else None


def _number_in(path: str, key: str = "") -> int:
    """The number after `key` in one of Linux's tables; 0 if it is absent or unlimited."""
    with suppress(OSError, ValueError), open(path) as lines:
        for line in lines:
            if line.startswith(key):
                return int(line.removeprefix(key).split()[0])
    return 0


def size_text(size: int) -> str:
    for power, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if size >= 2**power:
            return f"{size / 2**power:,.1f} {unit}"
    return f"{size} B"
