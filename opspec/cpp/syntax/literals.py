"""Number, character and string literals."""

import re

from opspec.cpp.syntax.nodes import Node, Parsed, lowers, made, text_of

_ESCAPES = dict(zip(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v", strict=True))
_ESCAPE = rb"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|\r?\n|(.))"
_BITS = {"int": 32, "long": 64, "long long": 64}


@lowers("true", "false")
def _boolean(parsed: Parsed) -> Node:
    text = text_of(parsed)
    if text.isupper():  # the grammar takes TRUE and FALSE for keywords
        return made("name", parsed, ((text, None),))
    return made("number", parsed, (int(text == "true"), "bool"))


@lowers("null", "nullptr")
def _null(parsed: Parsed) -> Node:
    return made("null", parsed)


@lowers("number_literal")
def _number(parsed: Parsed) -> Node:
    text = text_of(parsed).replace("'", "").lower()
    try:
        node = made("number", parsed, _number_value(text.lstrip("+-")))
    except (ValueError, OverflowError):
        return made("invalid", parsed, "is not a number that C++ can hold")
    # The grammar takes a sign as part of the literal, but in C++ it is an operator.
    return made("unary", parsed, (text[0], node)) if text[0] in "+-" else node


def _number_value(text: str) -> tuple[int | float, str]:
    is_hex = text.startswith("0x")
    if "." in text or ("p" if is_hex else "e") in text:
        name = {"f": "float", "l": "long double"}.get(text[-1], "double")
        digits = text if name == "double" else text[:-1]
        return float.fromhex(digits) if is_hex else float(digits), name
    digits = text.rstrip("ul")
    suffix = text[len(digits) :]
    is_octal = digits.startswith("0") and digits.isdigit()
    value = int(digits, 8 if is_octal else 0)
    for name in list(_BITS)[suffix.count("l") :]:
        if "u" not in suffix and value < 1 << _BITS[name] - 1:
            return value, name
        if ("u" in suffix or digits.startswith("0")) and value < 1 << _BITS[name]:
            return value, f"unsigned {name}"
    raise OverflowError


@lowers("char_literal")
def _character(parsed: Parsed) -> Node:
    text = parsed.text or b""
    value = _unescaped(text[1:-1]) if text.startswith(b"'") else None
    if value is None or len(value) != 1:
        return made("unsupported", parsed, "wide character")
    return made("number", parsed, (int.from_bytes(value, signed=True), "char"))


@lowers("string_literal", "raw_string_literal", "concatenated_string")
def _string(parsed: Parsed) -> Node:
    value = b""
    for piece in parsed.named_children if parsed.type[0] == "c" else [parsed]:
        prefix, quote, rest = (piece.text or b"").partition(b'"')
        if not quote:  # a macro that is not defined
            return made("name", piece, ((text_of(piece), None),))
        if prefix in (b"R", b"u8R"):
            opening = rest.find(b"(") + 1
            value += rest[opening : -opening - 1].replace(b"\r\n", b"\n")
        elif prefix in (b"", b"u8") and (plain := _unescaped(rest[:-1])) is not None:
            value += plain
        else:
            return made("unsupported", parsed, "wide string")
    return made("string", parsed, value)


@lowers("user_defined_literal")
def _suffixed(parsed: Parsed) -> Node:
    literal, suffix = parsed.named_children
    if "string" not in literal.type or text_of(suffix) not in ("s", "sv"):
        return made("unsupported", parsed, "literal")
    word = "string" if text_of(suffix) == "s" else "string_view"
    std_string = made("name", suffix, (("", None), ("std", None), (word, None)))
    return made("cast", parsed, (std_string, _string(literal)))


def _unescaped(text: bytes) -> bytes | None:
    """None if an escape does not fit in a char."""
    try:
        return re.sub(_ESCAPE, _escape_value, text) if b"\\" in text else text
    except (ValueError, OverflowError):
        return None


def _escape_value(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, short, long, other = match.groups()
    if octal or hexadecimal:
        return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])
    if short or long:
        return chr(int(short or long, 16)).encode()
    return bytes([_ESCAPES.get(other[0], other[0])]) if other else b""
