"""Macros: their definitions, and expansion by the standard's rescanning rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opspec.cpp.refusal import invalid, over_limit
from opspec.cpp.source import SourceFile, decoded
from opspec.cpp.unit import Conditional, Extent
from opspec.limits import MAX_FILE_BYTES, MAX_NESTING

MAX_MACRO_TOKENS = 400_000

_TOKEN = re.compile(
    rb"""(?:u8|[uUL])?(?:R?"[^"]*"|'(?:\s*|[^'])')|\.?\d(?:[eEpP][-+]|'\w|[\w.])*|[\w\x80-\xff]+"""
    rb"|\.\.\.|<<=|>>=|->|::|\#\#|&&|\|\||\+\+|--|<<|>>|[-+*/%&|^<>=!]=|\S"
)
_HEAD = re.compile(rb"\s*(\w+)(?:\(([^)]*)\))?")
_NONE: frozenset[bytes] = frozenset()


class Token(NamedTuple):
    text: bytes
    file: SourceFile
    offset: int  # negative for a token that `#` or `##` made
    spaced: bool  # white space comes before it
    in_body: bool = False  # of a macro, as opposed to an argument written where it is used
    hidden: frozenset[bytes] = _NONE  # the macros that it came from, which it cannot invoke


class Macro(NamedTuple):
    parameters: tuple[bytes, ...] | None
    variadic: bool
    body: Extent
    conditionals: tuple[Conditional, ...]  # the #ifs around its definition


def tokens(file: SourceFile, start: int, end: int, in_body: bool = False) -> Iterator[Token]:
    previous = start
    for match in _TOKEN.finditer(file.mask, start, end):
        begins, ends = match.span()
        yield Token(file.code[begins:ends], file, begins, begins > previous, in_body)
        previous = ends


def definition(text: Extent, conditionals: tuple[Conditional, ...] = ()) -> dict[bytes, Macro]:
    """The macro, if any, that the text after `#define` gives."""
    head = _HEAD.match(text.file.code, text.start, text.end)
    if not head:
        return {}
    body = Extent(text.file, head.end(), text.end)
    if head[2] is None:
        return {head[1]: Macro(None, False, body, conditionals)}
    words = [word.strip() for word in head[2].split(b",") if word.strip()]
    names = tuple(word.rstrip(b". \t") or b"__VA_ARGS__" for word in words)
    return {head[1]: Macro(names, b"..." in head[2], body, conditionals)}


class Expander:
    def __init__(self, macros: dict[bytes, Macro]) -> None:
        self.macros = macros
        self.conditionals: dict[int, Conditional] = {}  # around the macros of the last expansion
        self._bodies: dict[Extent, list[Token]] = {}
        self._spent = 0
        self._counter = 0
        self._use: Extent

    def expand_use(self, file: SourceFile, start: int, end: int) -> tuple[list[Token], Extent]:
        """What the macro at `start` gives, and the text that it and its arguments take up."""
        source = tokens(file, start, end)
        name = next(source)
        self._begin(Extent(file, start, start + len(name.text)))
        return self._expand([name], source, 0), self._use

    def expand_line(self, line: list[Token], where: Extent) -> list[Token]:
        self._begin(where)
        return self._expand(line, iter(()), 0)

    def _begin(self, use: Extent) -> None:
        self._use = use
        self.conditionals = {}

    def _spend(self, count: int) -> None:
        self._spent += count
        if self._spent > MAX_MACRO_TOKENS:
            raise over_limit(
                f"macros expand to more than the limit of {MAX_MACRO_TOKENS:,} tokens",
                "look for macros that each use the one before several times",
            )

    def _expand(self, given: list[Token], source: Iterator[Token], depth: int) -> list[Token]:
        if depth > MAX_NESTING:
            raise over_limit(
                f"macro arguments nest deeper than the limit of {MAX_NESTING}", "name the parts"
            )
        pending, result = given[::-1], []
        while pending:
            token = pending.pop()
            macro = self.macros.get(token.text)
            if macro is None or token.text in token.hidden:
                result.append(self._dynamic(token) if token.text.startswith(b"__") else token)
                continue
            arguments: dict[bytes, list[Token]] = {}
            hidden = token.hidden
            if macro.parameters is not None:
                if (call := self._call(pending, source)) is None:
                    result.append(token)
                    continue
                arguments = _arguments(token, macro, call[1:-1])
                hidden &= call[-1].hidden
            self.conditionals.update((id(found), found) for found in macro.conditionals)
            replaced = self._substitute(macro, arguments, depth)
            hidden |= {token.text}
            self._spend((len(replaced) + 1) * (1 + len(hidden) // 16))
            replaced = [
                Token(text, file, offset, spaced, in_body, hidden | own if own else hidden)
                for text, file, offset, spaced, in_body, own in replaced
            ]
            if replaced and replaced[0].spaced != token.spaced:
                replaced[0] = replaced[0]._replace(spaced=token.spaced)
            pending += reversed(replaced)
        return result

    def _dynamic(self, token: Token) -> Token:
        if token.text == b"__COUNTER__":
            self._counter += 1
            return _made(token, b"%d" % (self._counter - 1))
        return _made(token, b"%d" % self._use.span().line) if token.text == b"__LINE__" else token

    def _call(self, pending: list[Token], source: Iterator[Token]) -> list[Token] | None:
        """Take the tokens from `(` to its `)`, reading on in the file if need be."""
        if pending and pending[-1].text != b"(":
            return None
        call: list[Token] = []
        depth = 0
        while True:
            from_file = not pending
            token = next(source, None) if from_file else pending.pop()
            if token is None or (not call and token.text != b"("):
                break
            self._spend(1)
            call.append(token)
            depth += (token.text == b"(") - (token.text == b")")
            if depth == 0:
                if from_file:
                    self._use = self._use._replace(end=token.offset + 1)
                return call
        if call:
            raise invalid(
                "the arguments of this macro have no closing `)`",
                "close them, and keep directives out of them",
            )
        return None

    def _substitute(
        self, macro: Macro, arguments: dict[bytes, list[Token]], depth: int
    ) -> list[Token]:
        if (body := self._bodies.get(macro.body)) is None:
            self._spend((macro.body.end - macro.body.start) // 16)
            body = self._bodies[macro.body] = list(tokens(*macro.body, in_body=True))
        expanded: dict[bytes, list[Token]] = {}
        result: list[Token] = []
        left: list[Token] = []  # what the previous operand gave
        for index, token in enumerate(body):
            before = body[index - 1].text if index else b""
            after = body[index + 1].text if index + 1 < len(body) else b""
            if token.text == b"##" or (token.text == b"#" and after in arguments):
                continue
            argument = arguments.get(token.text)
            if argument is None:
                operand = [token]
            elif before == b"#":
                operand = [_made(body[index - 1], _stringized(argument))]
            elif b"##" in (before, after):
                operand = argument
            else:
                if token.text not in expanded:
                    expanded[token.text] = self._expand(argument, iter(()), depth + 1)
                operand = expanded[token.text]
            if argument is not None:
                self._spend(sum([1 + len(each.text) // 64 for each in operand]))
                if operand and before != b"#" and operand[0].spaced != token.spaced:
                    operand = [operand[0]._replace(spaced=token.spaced), *operand[1:]]
            if before == b"##" and left:
                if left[-1].text == b"," and argument is not None:  # GNU's `, ##__VA_ARGS__`
                    del result[len(result) - (not operand) :]
                elif operand:
                    operand = [_pasted(result.pop(), operand[0]), *operand[1:]]
                else:
                    continue
            result += operand
            left = operand
        return result


def _arguments(name: Token, macro: Macro, inside: list[Token]) -> dict[bytes, list[Token]]:
    parameters = macro.parameters or ()
    arguments: list[list[Token]] = [[]] if inside or parameters else []
    depth = 0
    for token in inside:
        depth += (token.text == b"(") - (token.text == b")")
        in_rest = macro.variadic and len(arguments) == len(parameters)
        if token.text == b"," and depth == 0 and not in_rest:
            arguments.append([])
        else:
            arguments[-1].append(token)
    if macro.variadic and len(arguments) == len(parameters) - 1:
        arguments.append([])
    if len(arguments) != len(parameters):
        raise invalid(
            f"the macro `{decoded(name.text)}` takes {len(parameters)} arguments, "
            f"but is given {len(arguments)}",
            "a comma inside braces also separates a macro's arguments",
        )
    return dict(zip(parameters, arguments, strict=True))


def _made(like: Token, text: bytes) -> Token:
    return Token(text, like.file, -MAX_FILE_BYTES, like.spaced, True)


def _pasted(left: Token, right: Token) -> Token:
    return _made(left, left.text + right.text)


def _stringized(argument: list[Token]) -> bytes:
    text = b"".join([b" " * token.spaced + token.text for token in argument]).strip()
    return b'"' + text.replace(b"\\", b"\\\\").replace(b'"', b'\\"') + b'"'
