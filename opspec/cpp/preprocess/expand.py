"""Making one text of a file, its headers and its macros."""

import os
import re
from functools import lru_cache

from opspec.config import Config
from opspec.cpp.preprocess import headers
from opspec.cpp.preprocess.conditions import HOST_MACROS, holds, is_predefined
from opspec.cpp.preprocess.macros import Expander, Macro, definition, tokens
from opspec.cpp.refusal import Refusal, invalid, over_limit, unsupported
from opspec.cpp.source import MAX_UNIT_BYTES, Directive, SourceFile, decoded, excerpt, too_large
from opspec.cpp.unit import Branch, Conditional, Extent, MissingHeader, Unit
from opspec.limits import MAX_NESTING
from opspec.rules.cpp import CPP_SYNTAX, UNRESOLVED_NAME
from opspec.tree import Tree

MAX_DIRECTIVES = 50_000

_WORD = re.compile(rb"\w+")
_DEFINED = re.compile(rb"#[ \t]*define[ \t]+(\w+)")
_OPENERS = (b"if", b"ifdef", b"ifndef")
_FOLLOWERS = (b"elif", b"elifdef", b"elifndef", b"else", b"endif")
CONDITIONAL_DIRECTIVES = _OPENERS + _FOLLOWERS
_HARMLESS = (b"", b"line", b"warning", b"ident", b"pragma")


def preprocess(
    main: SourceFile,
    config: Config,
    tree: Tree,
    fixed_macros: tuple[str, ...] = (),
    *,
    search: bool = False,
) -> Unit:
    """No file can redefine `fixed_macros`. `search` looks for headers all over the repository."""
    preprocessor = _Preprocessor(main, config, tree, fixed_macros, search)
    preprocessor.read(main, 0)
    return preprocessor.unit.close()


@lru_cache(maxsize=16)
def _macros(lines: tuple[str, ...]) -> dict[bytes, Macro]:
    macros: dict[bytes, Macro] = {}
    for line in lines:
        file = SourceFile("", line.encode("utf-8", "surrogateescape"))
        macros |= definition(Extent(file, 0, len(file.data)))
    return macros


class _OpenIf:
    def __init__(self, opener: Directive, start: int, outer_active: bool, is_guard: bool) -> None:
        self.conditional = Conditional(start, start, [], [])
        self.current = self.opener = opener
        self.counts = outer_active and not is_guard
        self.decided = not outer_active
        self.active = False


class _Preprocessor:
    def __init__(
        self, main: SourceFile, config: Config, tree: Tree, fixed: tuple[str, ...], search: bool
    ) -> None:
        self.unit = Unit(main)
        self._config, self._tree, self._search = config, tree, search
        self._fixed = _macros(fixed)
        given = _macros(tuple(f"{name} {value}" for name, value in config.defines.items()))
        self._macros = given | self._fixed
        self._expander = Expander(self._macros)
        self._once: set[str] = set()
        self._open: list[_OpenIf] = []
        self._directives = 0
        self._doubtful: dict[bytes, Refusal] = {}  # macros that may or may not be defined, and why
        self._maybe_defined: dict[bytes, MissingHeader] = {}  # by one of several headers of a name
        self._found: dict[tuple[str, str | None], list[SourceFile]] = {}

    def read(self, file: SourceFile, depth: int) -> None:
        floor, position = len(self._open), 0
        self.unit.hidden_lines += file.hidden_lines
        self._directives += len(file.directives)
        if self._directives > MAX_DIRECTIVES:
            raise over_limit(
                f"this file and its headers hold more than {MAX_DIRECTIVES:,} directives",
                "look for headers that include each other and have no guard",
            )
        for index, directive in enumerate(file.directives):
            active = not self._open or self._open[-1].active
            if active:
                self._text(file, position, directive.start)
            position = directive.end
            try:
                if directive.name in CONDITIONAL_DIRECTIVES:
                    self._conditional(file, index, active, floor)
                elif active:
                    self._directive(file, directive, depth)
                elif directive.name in (b"define", b"undef"):
                    self._note_doubt(file, directive)
            except Refusal as refusal:
                refusal.span = refusal.span or file.span(directive.start, directive.end)
                raise
        if len(self._open) > floor:
            opener = self._open[-1].opener
            span = file.span(opener.start, opener.end)
            raise Refusal(CPP_SYNTAX, "this #if has no #endif", "add the #endif", span)
        self._text(file, position, len(file.code))
        self.unit.append(b"\n", file, len(file.code))

    def _note_doubt(self, file: SourceFile, directive: Directive) -> None:
        """For a macro in a branch that was skipped only because no branch could be chosen."""
        undecided = tuple(group.conditional for group in self._open if group.conditional.doubts)
        if undecided and (name := _WORD.search(file.code, directive.rest, directive.end)):
            self._doubtful[name[0]] = undecided[0].doubts[0]
            if macro := self._macros.get(name[0]):
                self._macros[name[0]] = macro._replace(conditionals=undecided)
                self._macros |= self._fixed

    def _conditional(self, file: SourceFile, index: int, active: bool, floor: int) -> None:
        directive = file.directives[index]
        if directive.name in _OPENERS:
            if len(self._open) >= MAX_NESTING:
                raise over_limit(f"#if nests deeper than {MAX_NESTING} levels", "flatten it")
            self._open.append(_OpenIf(directive, self.unit.size, active, _is_guard(file, index)))
        elif len(self._open) == floor:
            raise Refusal(CPP_SYNTAX, f"#{decoded(directive.name)} has no #if", "remove it")
        group = self._open[-1]
        if directive is not group.opener:
            body = Extent(file, group.current.end, directive.start)
            group.conditional.branches.append(Branch(group.current, body, group.active))
        if directive.name == b"endif":
            self._open.pop()
            if group.counts:
                self.unit.conditionals.append(group.conditional._replace(end=self.unit.size))
            return
        group.current, group.active = directive, False
        if group.decided:
            return
        try:
            group.decided = group.active = self._holds(file, directive, group.counts)
        except Refusal as doubt:
            # It matters only if the definition turns out to need this part.
            doubt.span = file.span(directive.start, directive.end)
            group.conditional.doubts.append(doubt)
            group.decided = True

    def _holds(self, file: SourceFile, directive: Directive, counts: bool) -> bool:
        def is_defined(name: bytes) -> bool:
            if name in self._doubtful:
                raise self._doubtful[name]
            known = name in self._macros or is_predefined(name)
            if counts and not known:
                self.unit.tested_unknown_macro |= bool(self.unit.missing)
                self._check_undefined(name)
            return known

        def require_header(text: bytes) -> None:
            name, beside = _header_name(text, file)
            if headers.is_built_in(name) or self._find(name, beside, line):
                return
            if text.startswith(b"<") and headers.is_standard(name) and "/" not in name:
                return
            self.unit.tested_unknown_macro = True
            raise Refusal(
                UNRESOLVED_NAME,
                f"this condition depends on whether the build has {name}, which was not found",
                "pass -I with the folder that holds it, or test a macro instead",
            )

        line = Extent(file, directive.rest, directive.end)

        if directive.name == b"else":
            return True
        if directive.name.endswith(b"def"):
            name = _WORD.search(file.code, directive.rest, directive.end)
            return is_defined(name[0] if name else b"") != directive.name.endswith(b"ndef")
        return holds(line, self._expander, is_defined, require_header)

    def _check_undefined(self, name: bytes) -> None:
        """Refuse where the build may well define a macro that we have not seen."""
        word = decoded(name)
        if name in HOST_MACROS and not any(each in self._macros for each in HOST_MACROS):
            message = f"this condition tests `{word}`, which depends on the host that builds the op"
            raise Refusal(UNRESOLVED_NAME, message, "pass -D __x86_64__ or -D __aarch64__")
        if header := self._maybe_defined.get(name):
            raise Refusal(
                UNRESOLVED_NAME,
                f"this condition tests `{word}`, which {header.name} may define",
                header.choice_help(),
            )

    def _directive(self, file: SourceFile, directive: Directive, depth: int) -> None:
        rest = Extent(file, directive.rest, directive.end)
        text = file.code[rest.start : rest.end].strip()
        if directive.name == b"include":
            self._include(rest, text, depth)
        elif directive.name == b"define":
            around = tuple(group.conditional for group in self._open if group.counts)
            self._macros |= definition(rest, around) | self._fixed
        elif directive.name == b"undef":
            self._macros.pop(text, None)
            self._macros |= self._fixed
        elif directive.name == b"error":
            raise invalid(f"#error {excerpt(text, 200)}", "pass -D for the macros that it expects")
        elif directive.name == b"pragma" and text == b"once":
            self._once.add(os.path.abspath(file.path))
        elif directive.name not in _HARMLESS or text.startswith(b"pop_macro"):
            raise unsupported(f"`{excerpt(file.code[directive.start : directive.end])}`")

    def _include(self, where: Extent, text: bytes, depth: int) -> None:
        if not text.startswith((b'"', b"<")):
            expanded = self._expander.expand_line(list(tokens(*where)), where)
            text = b"".join(token.text for token in expanded)
        name, beside = _header_name(text, where.file)
        if headers.is_built_in(name) or "\0" in name:
            return
        if (name, beside) not in self._found:
            self._found[name, beside] = self._find(name, beside, where)
        for header in self._found[name, beside]:
            if os.path.abspath(header.path) in self._once:
                return
            if depth >= MAX_NESTING:
                raise over_limit(
                    f"#include nests deeper than {MAX_NESTING} levels",
                    f"give {name} an include guard",
                )
            self.unit.headers[header.path] = None
            self.read(header, depth + 1)

    def _find(self, name: str, beside: str | None, where: Extent) -> list[SourceFile]:
        """The header, or nothing."""
        self.unit.includes_math_h |= name == "math.h"
        path = headers.by_include_path(name, beside, self._config, self._tree)
        if path is None and headers.is_standard(name):
            return []
        paths = [path] if path else []
        if not paths and self._search:
            paths = headers.in_repository(name, self.unit.main.path, self._config, self._tree)
        if len(paths) != 1:
            start = where.end - len(where.file.code[where.start : where.end].lstrip())
            missing = MissingHeader(name, where._replace(start=start), tuple(paths))
            self.unit.missing.append(missing)
            for each in paths:
                self._maybe_defined |= dict.fromkeys(self._macros_in(each), missing)
            return []
        return [headers.header_file(paths[0], self._tree)]

    def _macros_in(self, path: str) -> list[bytes]:
        try:
            return _DEFINED.findall(headers.header_file(path, self._tree).mask)
        except Refusal:
            return []

    def _text(self, file: SourceFile, start: int, end: int) -> None:
        unit, macros, mask = self.unit, self._macros, file.mask
        if unit.size + end - start > MAX_UNIT_BYTES:
            raise too_large()
        position = start
        if len(macros) <= 8:  # `find` is far quicker than looking at every word
            hits = [at for name in macros if (at := mask.find(name, start, end)) >= 0]
            position = max(start, min(hits) - 1) if hits else end
        while word := _WORD.search(mask, position, end):
            position = word.end()
            if word[0] in macros:
                unit.append(file.code[start : word.start()], file, start)
                start = position = self._expand(file, word.start(), end)
        unit.append(file.code[start:end], file, start)

    def _expand(self, file: SourceFile, start: int, end: int) -> int:
        unit = self.unit
        try:
            expanded, use = self._expander.expand_use(file, start, end)
        except Refusal as refusal:
            refusal.span = file.span(start, end)
            raise
        begins = unit.size
        unit.append(b" ", file, start, use)
        for token in expanded:
            unit.append(token.text + b" ", token.file, token.offset, use if token.in_body else None)
        unit.conditionals += [
            conditional._replace(start=begins, end=unit.size)
            for conditional in self._expander.conditionals.values()
        ]
        return use.end


def _header_name(text: bytes, including: SourceFile) -> tuple[str, str | None]:
    """The name in `"name"` or `<name>`, and for the first the folder to look in first."""
    if text.startswith(b'"'):
        return decoded(text[1:].partition(b'"')[0]), os.path.dirname(including.path)
    return decoded(text[1:].partition(b">")[0]), None


def _is_guard(file: SourceFile, index: int) -> bool:
    """An include guard, or the test around `extern "C"`: no build takes the other branch."""
    opener, *following = file.directives[index : index + 2]
    words = _WORD.findall(file.code, opener.rest, opener.end)
    name = [word for word in words if word != b"defined"]
    if name == [b"__cplusplus"]:
        return True
    negated = opener.name == b"ifndef" or b"!" in file.code[opener.rest : opener.end]
    if not negated or not following or following[0].name != b"define":
        return False
    if file.code[following[0].rest : following[0].end].split() not in (name, [*name, b"1"]):
        return False
    # `#ifndef X`, `#define X 1`, `#endif` gives X a default, and guards nothing.
    after = file.directives[index + 2 : index + 3]
    return (
        not after
        or after[0].name != b"endif"
        or bool(file.code[following[0].end : after[0].start].strip())
    )
