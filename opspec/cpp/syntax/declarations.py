"""Declarations."""

from opspec.cpp.syntax.expressions import body_of, trailing_result
from opspec.cpp.syntax.names import declared, parameters, specifiers, tag_name, type_in
from opspec.cpp.syntax.nodes import (
    CONVERSION,
    Deferred,
    Function,
    MissingPart,
    Node,
    Parsed,
    Variable,
    field,
    lower,
    lower_children,
    lower_optional,
    lowers,
    made,
    syntax_error,
    text_of,
)


@lowers("access_specifier", "template_instantiation", "attribute_declaration")
def _nothing(parsed: Parsed) -> Node:
    return made("group", parsed)


@lowers("static_assert_declaration")
def _assertion(parsed: Parsed) -> Node:
    return made("assertion", parsed, lower(field(parsed, "condition")))


@lowers("friend_declaration")
def _friend(parsed: Parsed) -> Node:
    bodies = [child for child in parsed.children if child.type == "function_definition"]
    return made("friend", parsed, lower(bodies[0])) if bodies else made("group", parsed)


@lowers("declaration", "field_declaration", "function_definition", "type_definition")
def _declaration(parsed: Parsed) -> Node:
    body = parsed.child_by_field_name("body")
    if parsed.has_error and any(child.has_error and child != body for child in parsed.children):
        return syntax_error(parsed)
    nodes = []
    base = made("name", parsed, (("void", None),))  # that of a constructor
    if specifier := parsed.child_by_field_name("type"):
        base = type_in(parsed)
        if specifier.type.endswith("_specifier") and specifier.child_by_field_name("body"):
            nodes.append(lower(specifier))
    declarators: list[tuple[Parsed, Node | None]] = []
    for index, child in enumerate(parsed.children):
        role = parsed.field_name_for_child(index)
        if child.type == "init_declarator":
            declarators.append((field(child, "declarator"), lower(field(child, "value"))))
        elif role == "declarator":
            declarators.append((child, None))
        elif role == "default_value":
            declarators[-1] = declarators[-1][0], lower(child)
        elif child.type == "bitfield_clause":
            base = made("unsupported", child, "bit field")
    nodes += [_declarator(parsed, base, declarator, value) for declarator, value in declarators]
    return nodes[0] if len(nodes) == 1 else made("group", parsed, nodes)


def _declarator(parsed: Parsed, base: Node, declarator: Parsed, value: Node | None) -> Node:
    name, type_node = declared(base, declarator)
    if name is None:
        raise MissingPart
    if name.type == "operator_cast":
        return _conversion(parsed, name)
    if parsed.type == "type_definition":
        return made("alias", parsed, (text_of(name), type_node))
    if type_node.kind != "signature":
        return variable_node(parsed, name, type_node, value, specifiers(parsed))
    result, head = type_node.parts
    name_node, own = lower(name), specifiers(parsed) | specifiers(head)
    if name_node.kind != "name":
        raise MissingPart
    clauses = {child.type: child for child in parsed.named_children}
    own |= {word for word in ("default", "delete") if f"{word}_method_clause" in clauses}
    body, initializers = parsed.child_by_field_name("body"), clauses.get("field_initializer_list")
    listed = parameters(field(head, "parameters"))
    as_variable = None
    if parsed.type == "declaration" and listed and not any(map(_is_surely_parameter, listed)):
        as_variable = Variable(name_node, result, made("unparsed arguments", head), own)
    function = Function(
        name_node,
        trailing_result(head) or result,
        listed,
        own,
        body and Deferred(body_of, body),
        initializers and Deferred(lower_children, initializers),
        as_variable,
    )
    return made("function", parsed, function)


def _conversion(parsed: Parsed, operator: Parsed) -> Node:
    """`operator T() const { ... }`."""
    _, signature = declared(type_in(operator), field(operator, "declarator"))
    if signature.kind != "signature":
        raise MissingPart
    name, body = made("name", operator, ((CONVERSION, None),)), field(parsed, "body")
    function = Function(name, signature.parts[0], [], specifiers(parsed), Deferred(body_of, body))
    return made("function", parsed, function)


def _is_surely_parameter(parameter: Variable) -> bool:
    """`T x` and `const T`, unlike `a * b` or `f(x)`, cannot be expressions."""
    plain = parameter.type is not None and parameter.type.kind == "name"
    return bool(parameter.specifiers or (parameter.name and plain))


def variable_node(
    parsed: Parsed, name: Parsed, type_node: Node, value: Node | None, own: frozenset[str]
) -> Node:
    if name.type == "structured_binding_declarator":
        words = [text_of(child) for child in name.named_children]
        return made("bindings", parsed, (words, Variable(None, type_node, value, own)))
    name_node = lower(name)
    if name_node.kind != "name":
        raise MissingPart
    return made("variable", parsed, Variable(name_node, type_node, value, own))


@lowers("field_initializer")
def _initializer(parsed: Parsed) -> Node:
    name, *_, value = lower_children(parsed)
    if name.kind != "name":
        raise MissingPart
    return made("initializer", parsed, (name, value))


@lowers("class_specifier", "struct_specifier")
def _class(parsed: Parsed) -> Node:
    if (body := parsed.child_by_field_name("body")) is None:
        return made("group", parsed)
    bases = [
        lower(base)
        for clause in parsed.children
        if clause.type == "base_class_clause"
        for base in clause.named_children
        if base.type != "access_specifier"
    ]
    name = tag_name(parsed)
    if name.kind != "name":
        raise MissingPart
    faults = [child for child in parsed.children if child.has_error and child != body]
    if faults or body.children[-1].is_missing:
        members = Deferred(lambda whole: [syntax_error(whole)], parsed)
    else:
        members = Deferred(_members, body)
    return made("class", parsed, (name, bases, members))


def _members(body: Parsed) -> list[Node]:
    missing = [syntax_error(child) for child in body.children if child.is_missing]
    return missing + lower_children(body)


@lowers("enum_specifier")
def _enum(parsed: Parsed) -> Node:
    if (body := parsed.child_by_field_name("body")) is None:
        return made("group", parsed)
    if parsed.has_error:
        return syntax_error(parsed)
    members = [
        (text_of(field(member, "name")), lower_optional(member, "value"))
        for member in body.named_children
    ]
    is_scoped = any(child.type in ("class", "struct") for child in parsed.children)
    name = tag_name(parsed)
    if name.kind != "name":
        raise MissingPart
    return made("enum", parsed, (name, is_scoped, lower_optional(parsed, "base"), members))


@lowers("template_declaration")
def _template(parsed: Parsed) -> Node:
    inner = lower(parsed.named_children[-1])
    return made("template", parsed, (parameters(field(parsed, "parameters")), inner))


@lowers("alias_declaration")
def _alias(parsed: Parsed) -> Node:
    return made("alias", parsed, (text_of(field(parsed, "name")), lower(field(parsed, "type"))))


@lowers("using_declaration")
def _using(parsed: Parsed) -> Node:
    opens = any(child.type in ("namespace", "enum") for child in parsed.children)
    name = lower(parsed.named_children[-1])
    if name.kind != "name" or parsed.has_error:
        raise MissingPart
    return made("using namespace" if opens else "using", parsed, name)


@lowers("namespace_alias_definition")
def _namespace_alias(parsed: Parsed) -> Node:
    target = lower(parsed.named_children[-1])
    return made("namespace alias", parsed, (text_of(field(parsed, "name")), target))


@lowers("namespace_definition")
def _namespace(parsed: Parsed) -> Node:
    name = parsed.child_by_field_name("name")
    head = f"{parsed.children[0].type} {text_of(name) if name else ''}"
    return namespace_node(made("", parsed), head, lower_children(field(parsed, "body")))


def namespace_node(extent: Node, head: str, members: list[Node]) -> Node:
    """`head` is what comes before the brace, such as `inline namespace a::b`."""
    words = head.replace("::", " ").split()
    names = [word for word in words if word not in ("inline", "namespace")]
    if not names or words[0] == "extern":
        return Node("group", extent.start, extent.end, members)
    return Node("namespace", extent.start, extent.end, (names, words[0] == "inline", members))


@lowers("linkage_specification")
def _linkage(parsed: Parsed) -> Node:
    body = field(parsed, "body")
    members = lower_children(body) if body.type == "declaration_list" else [lower(body)]
    return made("group", parsed, members)
