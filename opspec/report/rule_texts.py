"""The rules' own text, for `explain` and for docs/rules.md."""

from collections.abc import Mapping, Sequence
from textwrap import fill, indent

from opspec.findings import Rule
from opspec.terminal import table

Groups = Mapping[str, Sequence[Rule]]


def plain(rule: Rule) -> str:
    paragraphs = [fill(text, 80, break_on_hyphens=False) for text in (rule.summary, rule.why)]
    example = f"For example:\n\n{indent(rule.example.rstrip(), '    ')}"
    return "\n\n".join([f"{rule.name} ({rule.severity})", *paragraphs, example])


def index(groups: Groups) -> str:
    return "\n\n".join(
        f"{title}\n{table([[r.name, r.severity, r.summary] for r in rules], '  ')}"
        for title, rules in groups.items()
    )


def markdown(rule: Rule) -> str:
    return (
        f"### {rule.name}\n\n**{rule.severity.capitalize()}.** {rule.summary} {rule.why}\n\n"
        f"```text\n{rule.example.rstrip()}\n```"
    )


def reference(groups: Groups) -> str:
    parts = [
        "# Rules",
        "This page is the output of `opspec explain --output-format markdown`. "
        "[config.md](config.md) says how to change a rule's level.",
    ]
    for title, rules in groups.items():
        parts += [f"## {title}", *map(markdown, rules)]
    return "\n\n".join(parts)
