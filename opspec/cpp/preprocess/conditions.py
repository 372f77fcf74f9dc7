"""The expression of an #if."""

from collections.abc import Callable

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
_WORDS = (b"true", b"false", b"and", b"or", b"not", b"not_eq", b"bitand", b"bitor", b"xor")


def holds(condition: Extent, expander: Expander, is_defined: Callable[[bytes], bool]) -> bool:
    line = _with_defined(list(tokens(*condition)), is_defined)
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
