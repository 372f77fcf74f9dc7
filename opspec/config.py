"""opspec.toml. docs/config.md describes every key."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NoReturn, get_args

from opspec.errors import UsageError
from opspec.paths import join, lineage
from opspec.patterns import PathPatterns
from opspec.phrases import closest, listed
from opspec.tree import DISK, UnreadableFile

CONFIG_NAME = "opspec.toml"
Level = Literal["error", "warning", "note", "off"]

_VERSION = 1
_MAX_BYTES = 2**20
_KEYS = (
    *("version", "exclude", "defines", "include-dirs", "extra-socs", "baseline"),
    *("rules", "per-path-ignores", "generate"),
)
_GENERATED_KINDS = ("def", "proto", "binary", "simplified-key")


class Config(NamedTuple):
    """Paths here are ready to open: those from the file are joined to `root`."""

    root: str = "."  # the folder that holds opspec.toml
    defines: Mapping[str, str] = {}
    include_dirs: tuple[str, ...] = ()
    extra_socs: tuple[str, ...] = ()
    generate_off: frozenset[str] = frozenset()  # of "def", "proto", "binary", "simplified-key"
    license_header: str = ""  # plain text; each generated file wraps it in its own comment
    file: str | None = None
    exclude: PathPatterns | None = None
    levels: Mapping[str, Level] = {}  # by rule
    ignores: Mapping[str, PathPatterns] = {}  # by rule: where it is off
    baseline: str | None = None

    def excludes(self, path: str) -> bool:
        return self.exclude is not None and self.exclude.match(path)


def load_config(paths: Sequence[str], file: str | None = None) -> Config:
    """The config in `file`, or else in the nearest opspec.toml at or above the first path."""
    file = file or nearest_file(CONFIG_NAME, paths[0] if paths else ".")
    return _ConfigFile(os.fspath(file)).config() if file else Config()


def nearest_file(name: str, start: str) -> str | None:
    """The file of this name in `start` or the nearest folder above, relative if `start` is."""
    for folder in lineage(start):
        if os.path.lexists(found := os.path.join(folder, name)):
            return found if os.path.isabs(start) else os.path.relpath(found)
    return None


class _ConfigFile:
    """Turns the file into a Config. A mistake is a UsageError that gives its line."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.root = os.path.dirname(path) or "."
        try:
            self.text = DISK.text(path)
        except UnreadableFile as error:
            raise UsageError(error.message, error.help) from None

    def config(self) -> Config:
        top = self._parse()
        if self._value(top, "version", int, _VERSION, "version = 1") != _VERSION:
            self._fail(["version"], f"this opspec reads version {_VERSION} only", "upgrade opspec")
        self._only_keys(top, _KEYS)
        generate = self._value(top, "generate", dict, {}, "[generate]")
        self._only_keys(generate, (*_GENERATED_KINDS, "license-header"), "generate")
        exclude = self._patterns(self._strings(top, "exclude", "third_party"))
        baseline = self._value(top, "baseline", str, "", 'baseline = "ci/baseline.json"')
        if not baseline.isprintable():
            self._fail(["baseline"], "`baseline` is not a file name", "separate folders with `/`")
        return Config(
            root=self.root,
            defines=self._defines(top),
            include_dirs=self._include_dirs(top),
            extra_socs=self._extra_socs(top),
            generate_off=frozenset(
                kind
                for kind in _GENERATED_KINDS
                if not self._value(generate, kind, bool, True, f"{kind} = false")
            ),
            license_header=self._value(
                generate, "license-header", str, "", 'license-header = "Copyright ..."'
            ),
            file=self.path,
            exclude=PathPatterns(self.root, exclude) if exclude else None,
            levels=self._levels(top),
            ignores=self._ignores(top),
            baseline=join(self.root, baseline) if baseline else None,
        )

    def _parse(self) -> dict[str, Any]:
        import tomllib

        if len(self.text) > _MAX_BYTES:
            raise UsageError(
                f"{self.path} is larger than the limit of {_MAX_BYTES >> 20} MiB",
                "keep accepted findings in a baseline: `opspec validate --write-baseline`",
            )
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            cause = "it nests too deeply" if isinstance(error, RecursionError) else error
            advice = 'put text in plain double quotes, and write paths with `/`: exclude = ["a/b"]'
            if "\r" in self.text.replace("\r\n", ""):
                cause, advice = "a line ends in a bare CR", "save it with LF line ends"
            raise UsageError(f"{self.path} is not valid TOML: {cause}", advice) from None

    def _defines(self, top: dict[str, Any]) -> dict[str, str]:
        macros = {}
        for define in self._strings(top, "defines", "NAME=VALUE"):
            name, equals, value = define.partition("=")
            if not name.isidentifier():
                advice = 'write "NAME" or "NAME=VALUE", with no -D'
                self._fail(["defines", define], f"`{name}` is not a macro name", advice)
            macros[name] = value if equals else "1"
        return macros

    def _include_dirs(self, top: dict[str, Any]) -> tuple[str, ...]:
        names = self._strings(top, "include-dirs", "common/inc")
        for name in names:
            if not os.path.isdir(join(self.root, name)):
                advice = f"give its path from the folder that holds {self.path}"
                self._fail(["include-dirs", name], f"`{name}` is not a folder", advice)
        return tuple(join(self.root, name) for name in names)

    def _extra_socs(self, top: dict[str, Any]) -> tuple[str, ...]:
        names = self._strings(top, "extra-socs", "ascend960")
        for name in names:
            if not re.fullmatch(r"\w+", name, re.ASCII):
                advice = "write it as in AddConfig, with letters, digits and `_` only"
                self._fail(["extra-socs", name], f"`{name}` cannot name a SoC", advice)
        return tuple(names)

    def _levels(self, top: dict[str, Any]) -> dict[str, Level]:
        levels: dict[str, Level] = self._value(top, "rules", dict, {}, "[rules]")
        for rule, level in levels.items():
            self._check_rule(["rules"], rule)
            if level not in get_args(Level):
                advice = _suggestion(str(level), get_args(Level), "levels")
                self._fail(["rules", rule], f"`{level}` is not a level for `{rule}`", advice)
        return levels

    def _ignores(self, top: dict[str, Any]) -> dict[str, PathPatterns]:
        table = self._value(top, "per-path-ignores", dict, {}, "[per-path-ignores]")
        patterns: dict[str, list[str]] = {}
        for pattern in self._patterns(list(table)):
            for rule in self._strings(table, pattern, "rule-name"):
                self._check_rule(["per-path-ignores", pattern], rule)
                patterns.setdefault(rule, []).append(pattern)
        return {rule: PathPatterns(self.root, found) for rule, found in patterns.items()}

    def _patterns(self, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if advice := PathPatterns.advice_on(pattern):
                self._fail([pattern], f"`{pattern}` is not a path pattern", advice)
        return patterns

    def _check_rule(self, under: list[str], name: str) -> None:
        from opspec.rules import all_rules

        if name not in (rules := all_rules()):
            likely = closest(name, rules)
            advice = f"did you mean `{likely}`?" if likely else "`opspec explain` lists the rules"
            if name in _KEYS:
                advice = _MOVE_UP
            self._fail([*under, name], f"`{name}` is not a rule", advice)

    def _only_keys(self, table: dict[str, Any], known: Collection[str], *under: str) -> None:
        for key in table:
            if key not in known:
                advice = _MOVE_UP if key in _KEYS else _suggestion(key, known, "keys")
                self._fail([*under, key], f"unknown key `{key}`", advice)

    def _value(self, table: dict[str, Any], key: str, kind: type, default: Any, form: str) -> Any:
        value = table.get(key, default)
        if type(value) is not kind:
            self._fail([key], f"`{key}` must be {_KIND_NAMES[kind]}", f"write `{form}`")
        return value

    def _strings(self, table: dict[str, Any], key: str, example: str) -> list[str]:
        values = table.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            written = key if key in _KEYS else f'"{key}"'
            self._fail(
                [key], f"`{key}` must be a list of strings", f'write `{written} = ["{example}"]`'
            )
        return values

    def _fail(self, words: Sequence[str], message: str, help: str) -> NoReturn:
        """tomllib keeps no positions, so the line is where `words` turn up, one after another."""
        code = re.sub(r"(?m)^[ \t]*#.*", "", self.text)
        start = 0
        for word in words:
            if found := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(code, start):
                start = found.start()
        line = code.count("\n", 0, start) + 1
        raise UsageError(f"{self.path}:{line}: {message}", help)


_KIND_NAMES = {str: "a string", int: "a whole number", bool: "true or false", dict: "a table"}
_MOVE_UP = "move it above the first [table]: below one, a key belongs to that table"


def _suggestion(word: str, choices: Collection[str], noun: str) -> str:
    likely = closest(word, choices)
    return f"did you mean `{likely}`?" if likely else f"the {noun} are {listed(choices)}"
