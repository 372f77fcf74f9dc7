"""Names, types and declarators."""

from opspec.cpp.syntax.nodes import (
    MissingPart,
    Node,
    Parsed,
    Path,
    Variable,
    field,
    lower,
    lower_children,
    lower_optional,
    lowers,
    made,
    text_of,
)

_WORDS = (
    *("identifier", "type_identifier", "field_identifier", "namespace_identifier"),
    *("primitive_type", "destructor_name"),
)
_COMPOUND = (
    *("qualified_identifier", "template_type", "template_function", "template_method"),
    *("dependent_name", "nested_namespace_specifier", "operator_name"),
)


@lowers(*_WORDS)
def _word(parsed: Parsed) -> Node:
    return Node("name", parsed.start_byte, parsed.end_byte, ((text_of(parsed), None),))


@lowers(*_COMPOUND)
def _name(parsed: Parsed) -> Node:
    return made("name", parsed, _path(parsed))


def _path(parsed: Parsed) -> Path:
    kind, text = parsed.type, text_of(parsed)
    if "<" not in text and "(" not in text and kind != "dependent_name":
        return tuple([(word, None) for word in "".join(text.split()).split("::")])
    if kind == "operator_name":
        return (("".join(text.split()), None),)
    if kind == "qualified_identifier":
        scope = parsed.child_by_field_name("scope")
        return (_path(scope) if scope else (("", None),)) + _path(parsed.named_children[-1])
    if kind == "dependent_name":
        return _path(parsed.named_children[0])
    if kind == "decltype":
        return (("decltype", [lower(parsed)]),)
    return ((text_of(field(parsed, "name")), lower_children(field(parsed, "arguments"))),)


@lowers("sized_type_specifier")
def _sized(parsed: Parsed) -> Node:
    words = text_of(parsed).split()
    size = [word for word in words if word in ("char", "short", "long", "double")] or ["int"]
    sign = [w for w in words if w == "unsigned" or (w == "signed" and "char" in words)]
    if set(words) - {*size, "int", "signed", "unsigned", "const"}:
        raise MissingPart
    return made("name", parsed, ((" ".join(sign + size), None),))


@lowers("placeholder_type_specifier", "auto")
def _auto(parsed: Parsed) -> Node:
    if "decltype" in text_of(parsed):
        return made("unsupported", parsed, "deduced type")
    return made("name", parsed, (("auto", None),))


@lowers("decltype")
def _decltype(parsed: Parsed) -> Node:
    return made("decltype", parsed, lower(parsed.named_children[0]))


@lowers("dependent_type")
def _dependent(parsed: Parsed) -> Node:
    return lower(parsed.named_children[0])


@lowers("type_descriptor")
def _descriptor(parsed: Parsed) -> Node:
    return declared(type_in(parsed), parsed.child_by_field_name("declarator"))[1]


def type_in(parsed: Parsed) -> Node:
    """The type that a declaration starts with."""
    specifier = field(parsed, "type")
    if specifier.type in ("struct_specifier", "class_specifier", "enum_specifier"):
        return tag_name(specifier)
    return lower(specifier)


def tag_name(specifier: Parsed) -> Node:
    """The name of a class or enum. One that has none is given one."""
    unnamed = ((f"<unnamed at {specifier.start_byte}>", None),)
    return lower_optional(specifier, "name") or made("name", specifier, unnamed)


def declared(type_node: Node, declarator: Parsed | None) -> tuple[Parsed | None, Node]:
    """What a declarator names, and the type that it gives it."""
    while declarator is not None:
        kind = declarator.type.removeprefix("abstract_")
        inner = declarator.child_by_field_name("declarator")
        if kind == "pointer_declarator":
            type_node = made("pointer", declarator, type_node)
        elif kind == "array_declarator":
            type_node = made("array", declarator, (type_node, lower_optional(declarator, "size")))
        elif kind == "function_declarator":
            type_node = made("signature", declarator, (type_node, declarator))
        elif kind == "reference_declarator":
            type_node = made("reference", declarator, type_node)
            inner = next(iter(declarator.named_children), None)
        elif kind in ("parenthesized_declarator", "attributed_declarator", "variadic_declarator"):
            inner = next(iter(declarator.named_children), None)
        else:
            break
        declarator = inner
    return declarator, type_node


def specifiers(parsed: Parsed) -> frozenset[str]:
    kinds = ("type_qualifier", "storage_class_specifier", "virtual", "explicit_function_specifier")
    return frozenset([text_of(child) for child in parsed.children if child.type in kinds])


def parameters(parsed: Parsed | None) -> list[Variable]:
    """Those of a function or of a template."""
    if parsed is None or "".join(text_of(parsed)[:16].split()) == "(void)":
        return []
    return [_parameter(child) for child in parsed.named_children]


def _parameter(parsed: Parsed) -> Variable:
    is_pack = parsed.type.startswith("variadic")
    if parsed.has_error:
        raise MissingPart
    if "type_parameter" in parsed.type:
        default = parsed.child_by_field_name("default_type")
        names = [lower(c) for c in parsed.named_children if c != default and c.type in _WORDS]
        return Variable(next(iter(names), None), None, default and lower(default), is_pack=is_pack)
    name, type_node = declared(type_in(parsed), parsed.child_by_field_name("declarator"))
    default_value = lower_optional(parsed, "default_value")
    name_node = lower(name) if name else None
    if name_node and name_node.kind != "name":
        raise MissingPart
    return Variable(name_node, type_node, default_value, specifiers(parsed), is_pack)
