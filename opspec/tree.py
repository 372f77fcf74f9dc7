"""Reading files: those on disk, with some optionally replaced.

An overlay shows the readers a tree that is not on disk, such as a git revision or the files that
`generate` is about to write.
"""

import os
from collections.abc import Mapping

from opspec.errors import OpspecError
from opspec.findings import Finding, Span
from opspec.limits import MAX_FILE_BYTES
from opspec.rules.files import UNREADABLE_FILE

UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class UnreadableFile(OpspecError):
    def finding(self, path: str, op: str | None = None) -> Finding:
        return UNREADABLE_FILE.at(Span(path, 1, 1), self.message, self.help or "", op=op)


class Tree:
    def __init__(self, overlay: Mapping[str, bytes | None] | None = None) -> None:
        """`overlay` maps a file's path to its content, or to None to hide it."""
        self._overlay = {os.path.abspath(path): data for path, data in (overlay or {}).items()}
        self._added: dict[str, dict[str, bool]] = {}
        for path in (path for path, data in self._overlay.items() if data is not None):
            is_folder = False
            while (parent := os.path.dirname(path)) != path:
                self._added.setdefault(parent, {})[os.path.basename(path)] = is_folder
                path, is_folder = parent, True

    def head(self, path: str, size: int) -> bytes:
        """Up to the first `size` bytes of a file."""
        try:
            if self._overlay and (key := os.path.abspath(path)) in self._overlay:
                if (data := self._overlay[key]) is None:
                    raise FileNotFoundError(2, "No such file or directory")
                return data[:size]
            with open(path, "rb") as file:
                return file.read(min(size, os.fstat(file.fileno()).st_size))
        except OSError as error:
            raise UnreadableFile(
                f"cannot read {path}: {error.strerror}", "check that it exists and may be read"
            ) from None

    def read(self, path: str) -> bytes:
        data = self.head(path, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableFile(
                f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB",
                "split it, or list it under `exclude` in opspec.toml",
            )
        return data

    def utf8(self, path: str) -> bytes:
        """A file's bytes, for a reader that needs ASCII to stand for itself."""
        data = self.read(path)
        if data.startswith(UTF16_MARKS):
            raise UnreadableFile(f"{path} is saved as UTF-16", "save it as UTF-8")
        return data

    def text(self, path: str) -> str:
        """A file's text, less any BOM. Bytes that are not UTF-8, as in a GBK comment, survive."""
        return self.utf8(path).decode("utf-8-sig", "surrogateescape")

    def is_file(self, path: str) -> bool:
        if self._overlay and (key := os.path.abspath(path)) in self._overlay:
            return self._overlay[key] is not None
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path) or (bool(self._added) and os.path.abspath(path) in self._added)

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The sorted names of the subfolders and files in a folder; none if it is absent."""
        entries: dict[str, bool] = {}
        try:
            with os.scandir(folder or ".") as scan:
                for entry in scan:
                    # Links to folders are left alone: they loop, or show an op twice.
                    if entry.is_dir(follow_symlinks=False):
                        entries[entry.name] = True
                    elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry.path):
                        entries[entry.name] = False
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise UnreadableFile(
                f"cannot list {folder}: {error.strerror}",
                "check its permissions, or list it under `exclude` in opspec.toml",
            ) from None
        if self._overlay:
            base = os.path.abspath(folder)
            entries = {
                name: is_folder
                for name, is_folder in entries.items()
                if is_folder or os.path.join(base, name) not in self._overlay
            } | self._added.get(base, {})
        names = sorted(entries)
        return [n for n in names if entries[n]], [n for n in names if not entries[n]]


DISK = Tree()
