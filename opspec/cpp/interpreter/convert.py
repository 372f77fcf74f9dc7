"""Making values of a type: conversions, constructors and braced lists."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

from opspec.cpp.interpreter import ranking
from opspec.cpp.interpreter.machine import FunctionValue, Machine, class_of
from opspec.cpp.interpreter.numbers import as_type, converted
from opspec.cpp.interpreter.ranking import rank
from opspec.cpp.interpreter.types import (
    AUTO,
    BOOL,
    C_STRING,
    CHAR,
    SIZE,
    STRING,
    STRING_VIEW,
    STRINGS,
    Type,
    decayed,
)
from opspec.cpp.interpreter.values import (
    NOTHING,
    Bit,
    Braces,
    Container,
    Number,
    Object,
    Pointer,
    References,
    Text,
    Value,
    boolean,
    bytes_of,
    chars,
    is_text,
    mismatch,
    truth,
    unwrapped,
    whole_number,
)
from opspec.cpp.refusal import Refusal, invalid, undefined, unsupported
from opspec.cpp.syntax.nodes import Node

UNTERMINATED = object()
"""The origin of a string_view that may end before its text does."""


class Repeated(NamedTuple):
    """The origin of a `vector(count, value)`."""

    times: Number
    value: Value
    node: Node | None = None  # the value's expression, where a declaration or a cast spells it


def bind(m: Machine, value: Value, type_: Type, is_reference: bool) -> Value:
    """What a variable or parameter holds: for a reference, the object itself where it can."""
    if is_reference and not isinstance(value, Braces):
        value = unwrapped(value, type_)
        if m.expiring and value in m.expiring:
            m.expiring.remove(value)  # a reference takes nothing from it
        source = value.type
        if source == type_ or type_ is AUTO:
            return value
        if isinstance(value, Object) and source.scope.derives_from(type_.scope):
            return value.seen_as(type_)
    return convert(m, value, type_)


def convert(m: Machine, value: Value, type_: Type) -> Value:
    """A new value, by the implicit conversions."""
    source, kind = value.type, type_.kind
    if isinstance(value, Number):
        if type_ is AUTO and (value in m.bits or isinstance(value, Bit)):
            return Bit(value)
        if source is type_ or type_ is AUTO:
            return Number(value.get(), source, value.origin)
        if kind in ("int", "float") and source.kind != "enum class":
            return converted(value, type_)
    if (inner := unwrapped(value, type_)) is not value and kind != "function":
        return convert(m, inner, type_)
    if kind == "deduced" or (kind == "pointer" and type_.element.kind == "deduced"):
        type_ = deduced(m, type_, value.items if isinstance(value, Braces) else [value], value)
        kind = type_.kind
    if isinstance(value, Braces):
        return from_braces(m, value, type_)
    if (
        type_ == C_STRING
        and is_text(value)
        and source not in STRINGS
        and not isinstance(value, Text)
    ):
        return c_string(m, value)
    if source == type_:
        return m.copy(value)
    if isinstance(value, Object) and (converter := class_of(source).converter(m, type_)):
        return convert(m, converter(value), type_)
    if rank(m, value, type_) is None:
        if kind == "array" and type_.args[0] is CHAR and isinstance(value, Text):
            return _char_array(m, value, type_)
        raise mismatch(value, type_)
    if kind in ("int", "float"):
        return converted(value, type_) if isinstance(value, Number) else boolean(truth(value))
    if kind == "pointer":
        return _pointer(m, value, type_)
    if kind == "function":
        return _function(m, value, type_)
    if kind == "class":
        if isinstance(value, Object) and source.scope.derives_from(type_.scope):
            return m.copy(value.seen_as(type_))
        return class_of(type_).construct(m, type_, [value])
    if type_ == STRING_VIEW and is_text(value):
        return _view(m, value)
    if type_ == STRING and is_text(value):
        return string(m, bytes_of(value), value if isinstance(value, Text) else None)
    assert isinstance(value, Container)
    if kind == "tuple":
        return construct(m, type_, value.items)
    copied = m.copy(value)
    copied.type = type_ if kind == "list" else source
    return copied


def string(m: Machine, data: bytes, origin: Text | None = None) -> Container:
    m.spend(len(data))
    return Container(STRING, chars(data), origin)


def _view(m: Machine, text: Value) -> Container:
    """It shares the characters of the string or array that it is taken from."""
    data, held = bytes_of(text), getattr(text, "buffer", None) or text
    m.spend(len(data))
    if not isinstance(held, Container | Pointer):
        return References(STRING_VIEW, chars(data), text)
    start = held.index if isinstance(held, Pointer) else 0
    return References(STRING_VIEW, (held.items or [])[start : start + len(data)])


def part_of_view(view: Container, part: slice) -> Container:
    return References(STRING_VIEW, view.items[part], UNTERMINATED)


def _char_array(m: Machine, text: Text, type_: Type) -> Value:
    data = text.get() + b"\0"
    length = type_.args[1] or len(data)
    if length < len(data):
        raise invalid(f"the string does not fit in `{type_}`")
    m.spend(length)
    return Container(type_._replace(args=(CHAR, length)), chars(data.ljust(length, b"\0")), text)


def _pointer(m: Machine, value: Value, type_: Type) -> Value:
    if type_ == C_STRING:
        return Text(None)
    if isinstance(value, Container):
        return Pointer(type_, value.items)
    pointer = m.copy(value) if isinstance(value, Pointer) else Pointer(type_, None)
    pointer.type = type_
    return pointer


def c_string(m: Machine, value: Value) -> Text:
    """It remembers the literal that it came from, unless it has changed since."""
    data, origin = bytes_of(value), getattr(value, "origin", None)
    m.spend(len(data) // 16)
    literal = origin.origin if isinstance(origin, Text) and origin.value == data else None
    return Text(data, literal, value.copy() if isinstance(value, Pointer) else value)


def _function(m: Machine, value: Value, type_: Type) -> Value:
    if isinstance(value, Object | Container):
        raise unsupported("an object kept in a std::function", "use a lambda")
    return FunctionValue(m.copy(value).routine if isinstance(value, FunctionValue) else None, type_)


def deduced(m: Machine, type_: Type, args: list[Value], source: Value | None = None) -> Type:
    """The type for `auto`, or for a template named with no arguments."""
    if type_.scope is not None:
        guide = m.std.member(f"deduce {type_.name}")
        if guide is None or not args or any(isinstance(arg, Braces) for arg in args):
            raise unsupported(f"`{type_.name}` with no template arguments", "spell them out")
        if len(args) == 1 and args[0].type.name == type_.name:
            return args[0].type
        found: Type = guide([decayed(arg.type) for arg in args], isinstance(source, Braces))
        return found
    if not args or isinstance(args[0], Braces) or args[0] is NOTHING:
        raise invalid("no type can be deduced for `auto` here")
    first = decayed(args[0].type)
    return Type("list", "initializer_list", (first,)) if isinstance(source, Braces) else first


def cast(m: Machine, value: Value, type_: Type, is_reference: bool = False) -> Value:
    if type_.kind == "void":
        return NOTHING
    if isinstance(value, Number) and type_.bits and not is_reference:
        return converted(value, type_)
    if is_reference:
        if isinstance(value, Object) and value.whole.type.scope.derives_from(type_.scope):
            return value.seen_as(type_)
        return bind(m, value, type_, True)
    if type_ is BOOL and not isinstance(value, Braces):
        return boolean(truth(value))
    if isinstance(value, Pointer) and type_.kind == "pointer" and rank(m, value, type_) is None:
        target = value.target()
        if isinstance(target, Object) and target.whole.type.scope.derives_from(type_.element.scope):
            return _pointer(m, value, type_)
    if isinstance(value, Braces):
        return convert(m, value, type_)
    return construct(m, type_, [value])


def blank(m: Machine, type_: Type, zeroed: bool = True) -> Value:
    """What `T()` gives; with `zeroed` off, what `T x;` gives."""
    kind = type_.kind
    m.spend(1)
    if type_.bits:
        return Number((0.0 if kind == "float" else 0) if zeroed else None, type_)
    if kind == "pointer":
        return Text(None) if type_ == C_STRING else Pointer(type_, None)
    if kind == "list":
        return References(type_, []) if type_ == STRING_VIEW else Container(type_, [])
    if kind == "array":
        return Container(type_, _blanks(m, type_.element, type_.args[1] or 0, zeroed))
    if kind == "tuple":
        return Container(type_, [blank(m, part) for part in type_.args])
    if kind == "function":
        return FunctionValue(None, type_)
    if kind == "class":
        return (
            class_of(type_).construct(m, type_, []) if zeroed else class_of(type_).default(m, type_)
        )
    if kind == "deduced":
        raise invalid(f"no type can be deduced for `{type_}` here")
    return Value(type_)


def _blanks(m: Machine, element: Type, count: int, zeroed: bool = True) -> list[Any]:
    if count > m.steps_left:
        m.spend(count)
    return [blank(m, element, zeroed) for _ in range(count)]


def construct(m: Machine, type_: Type, args: list[Value]) -> Value:
    """`T(args)`."""
    if type_.kind == "deduced":
        type_ = deduced(m, type_, args)
    if not args:
        return blank(m, type_)
    if len(args) == 1 and args[0].type == type_:
        return m.copy(args[0])
    if type_.kind == "class":
        return class_of(type_).construct(m, type_, args)
    if type_.kind == "tuple" and len(args) == len(type_.args):
        return Container(type_, [convert(m, *pair) for pair in zip(args, type_.args, strict=True)])
    if type_ in STRINGS and len(args) == 2 and isinstance(args[0], Text):
        data, count = args[0].get(), as_size(args[1]).value
        if count > len(data):
            raise undefined(f"{count} characters are read from a string of {len(data)}")
        if type_ == STRING_VIEW:
            return part_of_view(_view(m, args[0]), slice(count))
        return string(m, data[:count])
    if type_.kind == "list":
        if ranking.is_range(args):
            items = elements_between(m, args[0], args[1])
            return Container(type_, [construct(m, type_.element, [item]) for item in items])
        if ranking.is_fill(m, args, type_):
            return repeated(m, type_, args[0], args[1])
        if len(args) == 1 and isinstance(args[0], Number):
            return Container(type_, _blanks(m, type_.element, as_size(args[0]).value))
    if len(args) > 1:
        given = ", ".join(str(arg.type) for arg in args)
        raise unsupported(f"the constructor `{type_}({given})`")
    return convert(m, args[0], type_)


def as_size(value: Value) -> Number:
    return Number(as_type(whole_number(value), SIZE), SIZE, getattr(value, "origin", None))


def repeated(m: Machine, type_: Type, count: Value, value: Value) -> Container:
    times, element = as_size(count), convert(m, value, type_.element)
    m.spend(times.value * element.weight())
    items = [element.copy() for _ in range(times.value)]
    return Container(type_, items, Repeated(times, element))


def elements_between(m: Machine, first: Value, last: Value) -> list[Any]:
    items, indices = index_range(m, first, last)
    return [items[index] for index in indices]


def index_range(m: Machine, first: Value, last: Value) -> tuple[list[Any], range]:
    start, end = as_pointer(first), as_pointer(last)
    items = start.items or []
    indices = range(start.index, end.index, start.step)
    in_order = (end.index - start.index) * start.step >= 0
    inside = not indices or all(0 <= i < len(items) for i in (indices[0], indices[-1]))
    if start.items is not end.items or not in_order or not inside:
        raise undefined("two iterators that do not mark a range of one container are used as one")
    m.spend(len(indices))
    return items, indices


def as_pointer(value: Value) -> Pointer:
    if isinstance(value, Container) and value.type.name == "[]":
        return Pointer(decayed(value.type), value.items)
    if not isinstance(value, Pointer):
        raise mismatch(value, "an iterator")
    return value


def from_braces(m: Machine, braces: Braces, type_: Type) -> Value:
    items, kind = braces.items, type_.kind
    if len(items) == 1 and items[0].type == type_:
        return m.copy(items[0])
    if braces.has_changed and _has_constructors(m, type_):  # which may take references
        raise changed_in_braces()
    if kind == "class":
        return class_of(type_).construct(m, type_, items, braces)
    if braces.names:
        raise invalid(f"`{type_}` has no named members")
    if kind == "array":
        return _array(m, braces, type_)
    if kind == "list":
        if braces.uniform is type_.element:
            m.spend(len(items))
            return Container(type_, [item.copy() for item in items], braces)
        is_call = ranking.is_fill(m, items, type_) or ranking.is_range(items)
        if ranking.are_elements(m, braces, type_.element) or not (
            is_call or ranking.is_copy_of(m, items, type_)
        ):
            return Container(type_, _elements(m, braces, type_.element), braces)
    if len(items) == 1 and type_.bits:
        is_enum = type_.kind.startswith("enum")
        return cast(m, items[0], type_) if is_enum else unnarrowed(m, items[0], type_)
    return construct(m, type_, items)


def _has_constructors(m: Machine, type_: Type) -> bool:
    if type_.kind == "class":
        return not class_of(type_).aggregate_parts(m)
    return type_.kind == "tuple"


def changed_in_braces() -> Refusal:
    what = "a braced list in which an element changes an earlier one"
    return unsupported(what, "put each in a variable first")


def _array(m: Machine, braces: Braces, type_: Type) -> Value:
    element, length = type_.args
    inner = braces.items[0] if len(braces.items) == 1 else None
    if type_.name == "array" and isinstance(inner, Braces):
        braces = inner  # std::array holds a plain array, so it may have two pairs of braces
    grouped = with_inner_braces(m, braces.items, repeat(element), braces.node)
    items = _elements(m, Braces(grouped, braces.node), element)
    if length is None:
        return Container(type_._replace(args=(element, len(items))), items, braces)
    if len(items) > length:
        raise invalid(f"{len(items)} elements are given for `{type_}`")
    return Container(type_, items + _blanks(m, element, length - len(items)))


def with_inner_braces(
    m: Machine, items: list[Value], parts: Iterable[Type], node: Node
) -> list[Value]:
    """`{1, 2, 3, 4}` stands for `{{1, 2}, {3, 4}}` where the parts are arrays of two ints."""
    pending = items[::-1]
    return _grouped(m, pending, parts, node) + pending[::-1]


def _grouped(m: Machine, pending: list[Value], parts: Iterable[Type], node: Node) -> list[Value]:
    """Take from the end of `pending` an initializer for each part, while there are any."""
    grouped: list[Value] = []
    for part in parts:
        if not pending:
            break
        inner = _parts_without_braces(m, pending[-1], part)
        grouped.append(Braces(_grouped(m, pending, inner, node), node) if inner else pending.pop())
    return grouped


def _parts_without_braces(m: Machine, first: Value, type_: Type) -> list[Type]:
    """The parts of an aggregate, if `first` can be only the first of them and not the whole."""
    if type_.kind not in ("array", "class") or isinstance(first, Braces):
        return []
    if rank(m, first, type_) is not None or (type_.args[:1] == (CHAR,) and is_text(first)):
        return []
    if type_.kind == "class":
        return [] if class_of(type_).bases() else class_of(type_).aggregate_parts(m)
    m.spend(type_.args[1] or 0)
    return [type_.element] * (type_.args[1] or 0)


def _elements(m: Machine, braces: Braces, element: Type) -> list[Any]:
    items = []
    for index, item in enumerate(braces.items):
        try:
            items.append(unnarrowed(m, item, element))
        except Refusal as refusal:
            nodes = braces.node.parts[1].get()
            if refusal.span is None and len(nodes) == len(braces.items):
                refusal.span = m.span(nodes[index])
            raise
    return items


def unnarrowed(m: Machine, value: Value, type_: Type) -> Value:
    """Braces forbid the conversions that g++ is sure would lose something."""
    result = convert(m, value, type_)
    if isinstance(value, Number) and type_.kind == "int" and value.type.kind == "float":
        raise invalid(f"braces do not allow narrowing from `{value.type}` to `{type_}`")
    return result
