"""opspec.toml."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Config(NamedTuple):
    """Paths here are ready to open: those from the file are joined to `root`."""

    root: str = "."  # the folder that holds opspec.toml
    defines: Mapping[str, str] = {}
    include_dirs: tuple[str, ...] = ()
    extra_socs: tuple[str, ...] = ()
    generate_off: frozenset[str] = frozenset()  # of "def", "proto", "binary", "simplified-key"
    license_header: str = ""  # plain text; each generated file wraps it in its own comment

    def excludes(self, path: str) -> bool:
        return False


def load_config(paths: Sequence[str], file: str | None = None) -> Config:
    """The config in `file`, or else in the nearest opspec.toml at or above the first path."""
    return Config()
