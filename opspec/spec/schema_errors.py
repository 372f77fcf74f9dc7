"""The schema's complaints, reworded in terms of the spec and with a way to mend each."""

import re
from itertools import islice
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from opspec.facts.dtypes import dtype_named
from opspec.facts.formats import format_named
from opspec.facts.opdef import attr_type_named
from opspec.phrases import closest, listed
from opspec.rules.spec import EMPTY_VARIABLE, INVALID_VALUE, MISSING_KEY, UNKNOWN_KEY
from opspec.spec.document import ABSENT, MAX_FINDINGS, Node
from opspec.spec.names import described, report_unknown_value, suggest

_MOST_ERRORS = 4 * MAX_FINDINGS  # several may be about one value
_TYPE_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}
_OTHER_KEYS = {
    "type": "dtype",
    "dtype": "type",
    "data_type": "dtype",
    "attributes": "attrs",
    "name": "op",
    "description": "summary",
    "value": "default",
    "default_value": "default",
    "unknown_shape_format": "unknown_format",
    "unknownshape_format": "unknown_format",
}
_BOOLEAN_WORDS = {"yes": "true", "on": "true", "y": "true", "no": "false", "off": "false"}
_BOOLEAN_WORDS |= {"n": "false", "true": "true", "false": "false", "1": "true", "0": "false"}
_FORMS = {
    "name": "use ASCII letters, digits and `_`, and do not start with a digit",
    "variable": "a variable's name starts with a capital, such as `T`",
    "SoC": "write one table name for each entry, such as `[ascend910b, ascend950]`",
    "C++ name": "write a function's name, such as `optiling::TilingFunc`",
}


def report_errors(root: Node, schema: dict[str, Any]) -> None:
    errors = list(islice(Draft7Validator(schema).iter_errors(root.value), _MOST_ERRORS))
    # A misspelt key explains the missing one, so unknown keys come first.
    for error in sorted(errors, key=lambda error: error.validator != "additionalProperties"):
        node = root
        for step in error.absolute_path:
            node = node.children[step] if not node.rejected else node
        if node.rejected:
            continue
        if error.validator == "additionalProperties":
            _report_unknown_keys(node, error.schema)
        elif error.validator == "required":
            _report_missing_keys(node, error.schema)
        else:
            _report_value(node, error)
    if len(errors) == _MOST_ERRORS:
        root.reject()  # the rest is unchecked, so nothing may read it


def _report_unknown_keys(mapping: Node, schema: Any) -> None:
    known = schema["properties"]
    patterns = schema.get("patternProperties", ())
    for key, child in list(mapping.entries().items()):
        if key in known or any(re.search(pattern, key) for pattern in patterns):
            continue
        if not child.rejected:
            free = [name for name in known if name not in mapping.children]
            likely = _OTHER_KEYS[key] if _OTHER_KEYS.get(key) in free else closest(key, free)
            help = f"the keys here are {listed(known, most=30)}"
            if patterns and key.isidentifier():
                likely, help = likely or key.upper(), _FORMS["variable"]
            elif child.value is None and (word := re.match(r"\w+(?=[:：])", key)):
                likely, help = None, f"write `{word[0]}: ` with an ASCII colon and then a space"
                mapping.children.setdefault(word[0], child)
            elif key == "<<":
                help = "YAML 1.2 has no merge key; put shared fields under `tensor_defaults`"
            message = f"`{key}` is not a key here"
            suggest(child, UNKNOWN_KEY, message, likely, help, at_key=True)
            if likely:
                mapping.children.setdefault(likely, child)
        child.reject()


def _report_missing_keys(mapping: Node, schema: Any) -> None:
    for key in schema["required"]:
        if key not in mapping.children:
            about = schema["properties"][key]["description"]
            help = (
                "add `opspec: 1`" if key == "opspec" else f"add it: {about[0].lower()}{about[1:]}"
            )
            if not any(
                child.rejected and child.value is None for child in mapping.children.values()
            ):
                mapping.report(MISSING_KEY, f"`{key}` is missing", help.rstrip("."))
            mapping.children[key] = ABSENT
            mapping.damage()


def _report_value(node: Node, error: ValidationError) -> None:
    schema: Any = error.schema
    title = schema.get("title")
    if "propertyNames" in error.schema_path:
        node = node.children[error.instance]
        node.report(INVALID_VALUE, f"`{error.instance}` is not a name", _FORMS[title], at_key=True)
    elif title == "values":
        message = f"variable `{node.key.value}` has no values"
        node.report(EMPTY_VARIABLE, message, "list at least one, such as `[float16]`")
    elif title in ("dtype", "format", "dtype or format"):
        report_unknown_value(node, _wanted_kind(node) if " " in title else title)
    elif error.validator == "type":
        _report_type(node, error.validator_value)
    elif error.validator == "enum":
        choices = ["null" if choice is None else str(choice) for choice in schema["enum"]]
        likely = (title == "attribute type" and attr_type_named(node.text)) or None
        message = f"{_subject(node)} cannot be {described(node)}"
        help = f"write {listed(choices, 'or')}"
        suggest(node, INVALID_VALUE, message, likely or closest(node.text, choices), help)
    elif error.validator in ("pattern", "anyOf"):
        title = title or "name"
        node.report(INVALID_VALUE, f"{described(node)} is not a valid {title}", _FORMS[title])
    else:
        node.report(INVALID_VALUE, *_bound_words(node, error))
    node.reject()


def _report_type(node: Node, expected: Any) -> None:
    types = [expected] if isinstance(expected, str) else expected
    wanted = listed((_TYPE_WORDS[name] for name in types), "or")
    likely, help = None, f"write {wanted}"
    if "boolean" in types:
        likely = _BOOLEAN_WORDS.get(node.text.lower())
    if node.text and node.value is not None:
        if "array" in types and isinstance(node.value, str):
            likely = f"[{node.text}]"
        elif "string" in types:
            likely = f'"{node.text}"'
    elif node.value is None and not node.text:
        help = f"write {wanted}, or remove the key"
    message = f"{_subject(node)} must be {wanted}, not {described(node)}"
    suggest(node, INVALID_VALUE, message, likely, help)


def _bound_words(node: Node, error: ValidationError) -> tuple[str, str]:
    bound = error.validator_value
    fault, help = {
        "minItems": ("has too few entries", f"list at least {bound}"),
        "maxItems": ("has too many entries", f"list at most {bound}"),
        "uniqueItems": ("has an entry twice", "remove the repeat"),
        "minimum": ("is too small", f"write at least {bound}"),
        "maximum": ("is too large", f"write at most {bound}"),
        "const": (f"cannot be {described(node)}", f"write {bound}"),
    }[str(error.validator)]
    return f"{_subject(node)} {fault}", help


def _subject(node: Node) -> str:
    if node.key is not None:
        return f"`{node.key.value}`"
    return "a spec" if node.parent is None else f"an entry of {_subject(node.parent)}"


def _wanted_kind(node: Node) -> str:
    """Whether a variable's bad value was meant as a dtype or as a format."""
    if dtype_named(node.text):
        return "dtype"
    return "format" if format_named(node.text) or node.text.isupper() else "dtype"
