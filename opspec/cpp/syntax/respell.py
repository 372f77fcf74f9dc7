"""Steering the grammar, which knows no names, past what it would misread.

Each change keeps the text's length, and the lowering undoes it.
"""

import re

from opspec.cpp.source import SourceFile

LESS = "<=>"
"""Stands for a `<` that cannot open template arguments."""
UNTYPED = "_"
"""Goes before a braced default argument, which the grammar allows only after a type."""

_NUMBER_VARIABLE = (
    rb"\b(?:int|long|short|char|bool|float|double|unsigned|auto|\w+_t)[ &]+(\w+) *[=;,):]"
)


def respelt(text: bytes) -> bytes:
    has_comparison = b" < " in text or LESS.encode() in text
    if not has_comparison and not re.search(rb"=\s*\{[^;]{0,2000}?\}\s*[,)]", text):
        return text
    mask, result = SourceFile("", text).mask, bytearray(text)
    for real in re.finditer(LESS.encode(), mask):
        result[real.start() : real.end()] = b"@@@"  # not evaluated, and it must not pass for `<`
    if has_comparison:
        variables = set(re.findall(_NUMBER_VARIABLE, mask))
        for match in re.finditer(rb"\b(\w+) *? < ", mask):
            if match[1] in variables:
                result[match.end() - 3 : match.end()] = LESS.encode()
    in_parentheses = [False]
    for match in re.finditer(rb"[(){}]|(?<![=!<>\]])(?:= | =)(?=\{)", mask):
        if match[0] in (b"(", b"{"):
            in_parentheses.append(match[0] == b"(")
        elif match[0] in (b")", b"}"):
            del in_parentheses[max(len(in_parentheses) - 1, 1) :]
        elif in_parentheses[-1]:
            result[match.start() : match.end()] = b"=" + UNTYPED.encode()
    return bytes(result)
