"""An older revision, as the files in which it differs from the work tree.

Only plumbing commands are run, since `git diff` and `git status` may rewrite the index.
"""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from opspec.errors import UsageError
from opspec.limits import MAX_FILE_BYTES
from opspec.paths import is_within, join, lineage
from opspec.tree import DISK, UnreadableFile

_LINK, _SUBMODULE, _ABSENT = "120000", "160000", "000000"
_FETCH_HISTORY = (
    "this clone is shallow: run `git fetch --unshallow`, or in CI set `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)"
)
# Set inside a git hook, these would point a submodule's commands at the outer repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Revision(NamedTuple):
    id: str
    root: str
    files: dict[str, bytes | None]  # by absolute path: the old content, or None for a new file
    ignored: frozenset[str]  # absolute paths of the files and folders of interest that git ignores

    def ignores(self, path: str) -> bool:
        return bool(self.ignored) and not self.ignored.isdisjoint(lineage(path))


def revision(ref: str, paths: Sequence[str]) -> Revision:
    """`paths` are those of interest, which need not exist and have no symbolic link in them."""
    folder = next(filter(os.path.isdir, lineage(paths[0])))
    top = _run(folder, "rev-parse", "--show-toplevel")
    if top.returncode:
        raise UsageError(
            f"cannot use git in {folder}: {_complaint(top.stderr)}",
            "run this inside a git work tree, or compare two copies with `opspec diff OLD NEW`",
        )
    root = os.path.normpath(os.fsdecode(top.stdout.removesuffix(b"\n")))
    if outside := [path for path in paths if not is_within(path, root)]:
        raise UsageError(f"{outside[0]} is outside {root}", "compare one repository at a time")
    commit = _resolve(ref, root)
    files = _old_files(root, commit)
    files |= dict(_through_links(root, files))
    within = (f":(literal){os.path.relpath(path, root)}" for path in paths)
    ignored = _listed(
        root, "ls-files", "--others", "--ignored", "--exclude-standard", "--", *within
    )
    return Revision(commit, root, files, frozenset(join(root, name) for name in ignored))


def _resolve(ref: str, root: str) -> str:
    if not ref.startswith(("-", "^")):
        # In two steps, because `:/some text` would take a suffix for more of its text.
        named = _run(root, "rev-parse", "--verify", "--quiet", ref).stdout.decode().strip()
        commit = _run(root, "rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")
        if named and not commit.returncode:
            return commit.stdout.decode().strip()
        if ref == "HEAD":  # before the first commit, every op is new
            return _empty_tree(root)
    advice = "name a commit, tag or branch; a remote's branch needs `git fetch origin BRANCH` first"
    if ".." in ref:
        advice = 'name one commit; for where a branch began, use "$(git merge-base main HEAD)"'
    elif _run(root, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        advice = f"{_FETCH_HISTORY}; another branch needs fetching too"
    raise UsageError(f"git has no commit `{ref}` in {root}", advice)


def _empty_tree(root: str) -> str:
    return _output(root, "hash-object", "-t", "tree", "--stdin").decode().strip()


def _old_files(root: str, commit: str) -> dict[str, bytes | None]:
    untracked = _listed(root, "ls-files", "--others", "--exclude-standard")
    files: dict[str, bytes | None] = {join(root, name): None for name in untracked}
    blobs, links = {}, []
    fields = _listed(root, "diff-index", "--no-renames", "--ignore-submodules=none", commit, "--")
    for header, name in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, _ = header.removeprefix(":").split(" ", 3)
        path = join(root, name)
        if _SUBMODULE in (old_mode, new_mode):
            files |= _submodule_files(path, old_id if old_mode == _SUBMODULE else None)
        elif old_mode == _ABSENT:
            files[path] = None
        else:
            blobs[path] = old_id
            if old_mode == _LINK:
                links.append(path)
    for path, data in _contents(root, blobs):
        # Any file that was touched is listed, whatever it holds.
        if data != _on_disk(path):
            files[path] = data
        else:
            files.pop(path, None)
    for link in filter(files.__contains__, links):
        target = join(link, "..", os.fsdecode(files[link] or b""))
        files[link] = files[target] if target in files else _on_disk(target)
    return files


def _submodule_files(folder: str, commit: str | None) -> dict[str, bytes | None]:
    if not os.path.exists(os.path.join(folder, ".git")):
        return {}  # not checked out, so neither side has its files
    if commit and _run(folder, "cat-file", "-e", commit).returncode:
        raise UsageError(
            f"the submodule {folder} lacks its earlier commit {commit[:12]}",
            f"fetch it: git -C {folder} fetch origin {commit}",
        )
    return _old_files(folder, commit or _empty_tree(folder))


def _through_links(
    root: str, files: Mapping[str, bytes | None]
) -> Iterator[tuple[str, bytes | None]]:
    """An unchanged link to a changed file must show the old content too."""
    for entry in _listed(root, "ls-files", "--stage") if files else ():
        if entry.startswith(_LINK):
            link = join(root, entry.partition("\t")[2])
            target = os.path.realpath(link)
            if os.path.isdir(target):
                inside = (path for path in files if path.startswith(target + os.sep))
                yield from ((link + path.removeprefix(target), files[path]) for path in inside)
            elif target in files and link not in files:
                yield link, files[target]


def _contents(root: str, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """Each blob in turn, cut just past the size at which a reader refuses it."""
    with TemporaryFile() as requests:
        requests.write("".join(f"{blob}\n" for blob in blobs.values()).encode())
        requests.seek(0)
        with _start(root, ("cat-file", "--batch"), requests.fileno(), subprocess.DEVNULL) as git:
            assert git.stdout
            for path in blobs:
                header = git.stdout.readline().split()
                if len(header) != 3:
                    raise UsageError(
                        f"git lacks the earlier content of {path}",
                        "in a partial clone, fetch it with `git fetch --refetch --no-filter`",
                    )
                size = int(header[2])
                data = git.stdout.read(min(size, MAX_FILE_BYTES + 1))
                for left in range(size + 1 - len(data), 0, -MAX_FILE_BYTES):
                    git.stdout.read(min(left, MAX_FILE_BYTES))
                yield path, data


def _on_disk(path: str) -> bytes | None:
    try:
        return DISK.read(path) if DISK.is_file(path) else None
    except UnreadableFile:
        return None


def _listed(root: str, command: str, *arguments: str) -> list[str]:
    return os.fsdecode(_output(root, command, "-z", *arguments)).split("\0")[:-1]


def _output(root: str, *arguments: str) -> bytes:
    done = _run(root, *arguments)
    if done.returncode:
        raise UsageError(
            f"`git {arguments[0]}` failed in {root}: {_complaint(done.stderr)}",
            "mend the repository, or compare two copies with `opspec diff OLD NEW`",
        )
    return done.stdout


def _run(folder: str, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    with _start(folder, arguments, subprocess.DEVNULL, subprocess.PIPE) as git:
        output, errors = git.communicate()
    return subprocess.CompletedProcess(git.args, git.returncode, output, errors)


def _start(
    folder: str, arguments: tuple[str, ...], stdin: int, stderr: int
) -> "subprocess.Popen[bytes]":
    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *arguments],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"},
        )
    except FileNotFoundError:
        raise UsageError(
            "`--against` needs git, which is not on PATH",
            "install git, or compare two copies with `opspec diff OLD NEW`",
        ) from None


def _complaint(stderr: bytes) -> str:
    return os.fsdecode(stderr).strip().removeprefix("fatal: ")
