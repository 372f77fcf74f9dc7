"""Reporting a name that is wrong or repeated, with the likely right one."""

from collections.abc import Collection, Iterable

from opspec.facts.dtypes import DTYPES, suggest_dtype
from opspec.facts.formats import FORMATS_OUTSIDE_TABLES, suggest_format
from opspec.facts.socs import SOCS
from opspec.findings import Related, Rule
from opspec.phrases import closest, listed
from opspec.rules.definitions import DUPLICATE_NAME, UNKNOWN_DTYPE, UNKNOWN_FORMAT
from opspec.rules.spec import UNKNOWN_NAME
from opspec.spec.document import Node


def described(node: Node) -> str:
    if isinstance(node.value, list | dict):
        return "a list" if isinstance(node.value, list) else "a mapping"
    if node.source.style:
        return f'the text "{node.text[:80]}"'
    return f"`{node.text[:80]}`" if node.text else "nothing"


def suggest(
    node: Node, rule: Rule, message: str, likely: str | None, help: str, *, at_key: bool = False
) -> None:
    """Report with `likely` as the repair, or with `help` if there is none."""
    help = f"did you mean `{likely}`?" if likely else help
    node.report(rule, message, help, replacement=likely, at_key=at_key)


def report_unknown_value(node: Node, kind: str) -> None:
    """`kind` is "dtype" or "format"."""
    rule, likely = (
        (UNKNOWN_DTYPE, suggest_dtype(node.text))
        if kind == "dtype"
        else (UNKNOWN_FORMAT, suggest_format(node.text))
    )
    message = f"{described(node)} is not a {kind}"
    help = f"`opspec explain {rule.name}` lists them"
    if isinstance(node.value, list) and node.key is not None and node.key.value.islower():
        help = f"put the list in a variable under `types`, and write `{node.key.value}: T` here"
    elif likely in FORMATS_OUTSIDE_TABLES or (likely in DTYPES and not DTYPES[likely].in_tables):
        likely, message = None, f"the vendor's tables cannot hold the {kind} {described(node)}"
    suggest(node, rule, message, likely, help)


def check_declared(
    node: Node, declared: Collection[str], what: str, *, at_key: bool = False, help: str = ""
) -> bool:
    """Whether a node's value, or its key, is among the names that the spec declares."""
    name = node.key.value if at_key else node.value
    if name in declared:
        return True
    help = help or (f"the spec has {listed(declared)}" if declared else "the spec has none")
    message = f"`{name}` is not {what} of this op"
    # Real SoC names are all near each other, so nearness would prove nothing.
    likely = None if name in SOCS else closest(name, declared)
    suggest(node, UNKNOWN_NAME, message, likely, help, at_key=at_key)
    return False


def names_in_doubt(entries: Node) -> bool:
    """Whether a fault in a list of tensors or attributes may have hidden a name."""
    return entries.damaged and (
        not entries or not all(entry and entry["name"] for entry in entries.children.values())
    )


def first_of_each(names: Iterable[Node], noun: str) -> dict[str, Node]:
    """Nodes by their value. A repeat is reported and left out."""
    firsts: dict[str, Node] = {}
    for name in filter(None, names):
        if (first := firsts.setdefault(name.value, name)) is not name:
            name.report(
                DUPLICATE_NAME,
                f"{noun} `{name.value}` is listed twice",
                "remove one" if noun == "SoC" else "rename or remove one",
                related=(Related(first.span, "first listed here"),),
            )
            name.reject()
    return firsts
