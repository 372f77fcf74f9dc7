"""The expression of an #if."""

from collections.abc import Callable
from itertools import takewhile

from opspec.cpp.interpreter.run import evaluate_alone
from opspec.cpp.interpreter.standard import LIMITS
from opspec.cpp.interpreter.values import truth
from opspec.cpp.preprocess.macros import Expander, Token, tokens
from opspec.cpp.refusal import Refusal
from opspec.cpp.source import decoded
from opspec.cpp.unit import Extent
from opspec.rules.cpp import UNRESOLVED_NAME

# What the vendor's host compiler defines, as far as definitions could care.
PREDEFINED = {b"__cplusplus": b"201703", b"__GNUC__": b"9", b"__linux__": b"1"}
HOST_MACROS = (b"__x86_64__", b"__aarch64__")  # it defines one, and we cannot know which
_WORDS = (b"true", b"false", b"and", b"or", b"not", b"not_eq", b"bitand", b"bitor", b"xor")


def is_predefined(name: bytes) -> bool:
    return name in PREDEFINED or name == b"__has_include" or decoded(name) in LIMITS


def holds(
    condition: Extent,
    expander: Expander,
    is_defined: Callable[[bytes], bool],
    require_header: Callable[[bytes], None],
) -> bool:
    line = _with_defined(_with_headers(list(tokens(*condition)), require_header), is_defined)
    words = [t.text for t in _with_defined(expander.expand_line(line, condition), is_defined)]
    for index, word in enumerate(words):
        if word[:1].isdigit():
            # Here all arithmetic is done in 64 bits.
            words[index] = word.rstrip(b"lL") + b"LL" if b"l" not in word.lower()[:-1] else word
        elif decoded(word).isidentifier() and word not in _WORDS and decoded(word) not in LIMITS:
            if words[index + 1 : index + 2] == [b"("]:
                raise Refusal(
                    UNRESOLVED_NAME,
                    f"this condition calls `{decoded(word)}`, which is not a known macro",
                    "pass -I with the folder of the header that defines it",
                )
            is_defined(word)
            words[index] = PREDEFINED.get(word, b"0") + b"LL"
    if words in ([b"0LL"], [b"1LL"]):
        return words == [b"1LL"]
    return truth(evaluate_alone(b" ".join(words)))


def _with_headers(line: list[Token], require_header: Callable[[bytes], None]) -> list[Token]:
    """Each `__has_include(name)` becomes 1: a header that we lack may be on the build's path."""
    result: list[Token] = []
    rest = iter(line)
    for token in rest:
        if token.text == b"(" and result and result[-1].text == b"__has_include":
            name = takewhile(lambda each: each.text != b")", rest)
            require_header(b"".join(each.text for each in name))
            result[-1] = token._replace(text=b"1")
        else:
            result.append(token)
    return result


def _with_defined(line: list[Token], is_defined: Callable[[bytes], bool]) -> list[Token]:
    result = []
    index = 0
    while index < len(line):
        token = line[index]
        following = [each.text for each in line[index + 1 : index + 4]]
        if token.text == b"defined" and following:
            bracketed = following[::2] == [b"(", b")"]
            token = token._replace(text=b"%d" % is_defined(following[bracketed]))
            index += 3 if bracketed else 1
        result.append(token)
        index += 1
    return result
