"""Why a definition could not be read."""

from opspec.findings import Finding, Related, Rule, Span
from opspec.rules.cpp import CPP_LIMIT, INVALID_CPP, UNSUPPORTED_CPP


class Refusal(Exception):
    """Raised with no span, it takes that of the innermost expression being evaluated."""

    def __init__(self, rule: Rule, message: str, help: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.help = help
        self.span = span
        self.related: list[Related] = []

    def finding(self, fallback: Span, op: str | None = None) -> Finding:
        span = self.span or fallback
        return self.rule.at(span, self.message, self.help, op=op, related=self.related)


def unsupported(what: str, help: str = "") -> Refusal:
    return Refusal(
        UNSUPPORTED_CPP,
        f"opspec does not evaluate {what}",
        help or "say it with constants, containers, loops and functions, or write a spec instead",
    )


def invalid(message: str, help: str = "") -> Refusal:
    return Refusal(
        INVALID_CPP,
        message,
        help or "mend it or, if your compiler accepts it, write it more plainly",
    )


def undefined(what: str) -> Refusal:
    return invalid(
        f"{what}, which is undefined behaviour", "mend it: a compiled build could give any table"
    )


def over_limit(message: str, help: str, span: Span | None = None) -> Refusal:
    return Refusal(CPP_LIMIT, message, help, span)


def too_deep(span: Span | None = None) -> Refusal:
    return over_limit("this code nests too deeply to evaluate", "split it into named parts", span)
