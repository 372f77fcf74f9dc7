"""The calls of a CMakeLists.txt, with its own variables filled in."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from opspec.companions.source import Extent, Malformed, Source, Word

MAX_CMAKE_WORDS = 100_000

_BRACKETED = r"\[(?P<equals{0}>=*+)\[.*?(?:\](?P=equals{0})\]|\Z)"
_TOKEN = re.compile(
    rf"#(?:{_BRACKETED.format(1)}|[^\n]*+)"
    r"|(?P<bracket>[()])"
    rf'|(?P<word>{_BRACKETED.format(2)}|"(?:[^"\\]++|\\.)*+"?|(?:[^\s()#"\\]++|\\.)++)',
    re.DOTALL,
)
_ELEMENT = re.compile(r'[^;"]+')
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_OPENS_BLOCK = ("if", "foreach", "while", "function", "macro")


class Call(NamedTuple):
    name: Word  # in lower case
    arguments: list[Word]  # one per list element, at the place where it is written


def is_certain(argument: Word) -> bool:
    """False for a variable that is set elsewhere, or only under a condition."""
    return "$" not in argument.text


def is_one_element(argument: Word) -> bool:
    """False for a variable that may hold a list of any length."""
    return not _REFERENCE.fullmatch(argument.text)


def parse_calls(source: Source) -> list[Call]:
    """Raises Malformed."""
    calls = []
    scopes: list[set[str]] = [set()]  # what each open block has set
    variables: dict[str, list[Word]] = {}
    budget = MAX_CMAKE_WORDS
    for name, written in _written_calls(source):
        arguments: list[Word] = []
        for word in written:
            reference = _REFERENCE.fullmatch(word.text)
            values = variables.get(reference[1], [word]) if reference else [word]
            if (budget := budget - len(values)) < 0:
                raise _too_long(source)
            arguments += values
        if name.text in _OPENS_BLOCK:
            scopes.append(set())
        elif name.text.startswith(("else", "end")) and len(scopes) > 1:
            # Whether the branch ran is unknown from here on.
            for variable in scopes[-1]:
                variables.pop(variable, None)
            scopes[-1].clear()
            if name.text.startswith("end"):
                scopes.pop()
        elif changed := _assign(name.text, arguments, variables):
            scopes[-1].add(changed)
        calls.append(Call(name, arguments))
    return calls


def _assign(command: str, arguments: list[Word], variables: dict[str, list[Word]]) -> str | None:
    """Apply a command that changes a variable, and give that variable's name."""
    texts = [argument.text for argument in arguments]
    if command in ("set", "unset") and texts:
        if "PARENT_SCOPE" in texts:
            return None
        variables[texts[0]] = arguments[1 : texts.index("CACHE") if "CACHE" in texts else None]
        return texts[0]
    if command == "list" and texts[1:]:
        if texts[0] == "APPEND" and texts[1] in variables:
            variables[texts[1]] += arguments[2:]
        elif texts[0] not in ("LENGTH", "GET", "FIND", "JOIN", "SUBLIST"):
            variables.pop(texts[1], None)
        return texts[1]
    return None


def _written_calls(source: Source) -> Iterator[tuple[Word, list[Word]]]:
    name = Word("", Extent(0, 1))
    arguments: list[Word] = []
    depth = 0
    for count, token in enumerate(_TOKEN.finditer(source.text)):
        if count + len(arguments) > MAX_CMAKE_WORDS:
            raise _too_long(source)
        if token["bracket"] == "(":
            depth += 1
        elif token["bracket"] and not depth:
            raise source.malformed(Extent(*token.span()), "this `)` closes nothing", "remove it")
        elif token["bracket"] and not (depth := depth - 1):
            yield name, arguments
            arguments = []
        elif token["word"] and depth:
            elements = islice(_ELEMENT.finditer(source.text, *token.span()), MAX_CMAKE_WORDS)
            arguments += (Word(element[0], Extent(*element.span())) for element in elements)
        elif token["word"]:
            name = Word(token[0].lower(), Extent(*token.span()))
    if depth:
        raise source.malformed(
            name.extent,
            f"the call of `{name.text}` is never closed",
            'add the missing `)` or `"`',
        )


def _too_long(source: Source) -> Malformed:
    return source.malformed(
        Extent(0, 1),
        f"this file has more than the limit of {MAX_CMAKE_WORDS:,} words, variables filled in",
        "move what is not about this op into a file that it includes",
    )
