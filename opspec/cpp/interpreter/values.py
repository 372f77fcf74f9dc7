"""Values. Each is an object with identity, as in C++: a reference is the same object under another
name, a copy is a new one, and assignment changes one in place.
"""

from typing import Any

from opspec.cpp.interpreter.types import (
    BOOL,
    BRACES,
    C_STRING,
    CHAR,
    STRINGS,
    VOID,
    Type,
    pointer_to,
)
from opspec.cpp.refusal import Refusal, invalid, undefined, unsupported
from opspec.cpp.syntax.nodes import Node


class Value:
    __slots__ = ("type",)

    def __init__(self, type_: Type) -> None:
        self.type = type_

    def copy(self) -> "Value":
        return self

    def assign(self, fresh: Any) -> None:
        """Take over the contents of a value of the same type that nothing else holds."""
        raise unsupported(f"assignment to a value of type `{self.type}`")

    def moved_out(self) -> "Value":
        """The value that a move makes. This one becomes what the move leaves behind."""
        return self.copy()

    def weight(self) -> int:
        """What a copy costs, in steps."""
        return 1


NOTHING = Value(VOID)


class Number(Value):
    """Also a bool, char or enum. `origin` is the literal or the enum that it came from."""

    __slots__ = ("origin", "value")

    def __init__(self, value: Any, type_: Type, origin: Node | Type | None = None) -> None:
        self.value = value  # None until it is initialised
        self.type = type_
        self.origin = origin

    def copy(self) -> "Number":
        return Number(self.value, self.type, self.origin)

    def assign(self, fresh: "Number") -> None:
        self.value, self.origin = fresh.value, fresh.origin

    def get(self) -> Any:
        if self.value is None:
            raise undefined("a variable is read before it has a value")
        return self.value


class ReadOnly(Number):
    """A character of a C string, or an enumerator that every evaluation shares."""

    __slots__ = ()

    def assign(self, fresh: Number) -> None:
        raise unsupported(
            "a write to an enumerator or into a C string", "use a variable or a std::string"
        )


class Bit(Number):
    """What `auto` takes from a vector<bool>: a proxy, or a bool if the vector is a constant."""

    __slots__ = ("element",)

    def __init__(self, element: Number) -> None:
        super().__init__(element.get(), BOOL)
        self.element = element

    def assign(self, fresh: Number) -> None:
        raise self._refusal()

    def get(self) -> Any:
        if self.element.get() != self.value:
            raise self._refusal()
        return self.value

    def _refusal(self) -> Refusal:
        what = "a change to an element of a `vector<bool>` that `auto` has taken"
        return unsupported(what, "write `bool` in place of `auto`")


class Text(Value):
    """A `const char*`. Its value is None for a null pointer. `buffer` is what it points into."""

    __slots__ = ("buffer", "origin", "value")

    def __init__(
        self, value: bytes | None, origin: Node | None = None, buffer: Value | None = None
    ) -> None:
        self.type = C_STRING
        self.buffer = buffer
        self.value = value
        self.origin = origin

    def copy(self) -> "Text":
        return Text(self.value, self.origin, self.buffer)

    def assign(self, fresh: "Text") -> None:
        self.value, self.origin, self.buffer = fresh.value, fresh.origin, fresh.buffer

    def get(self) -> bytes:
        if self.value is None:
            raise undefined("a null pointer is used as a string")
        if self.buffer is not None and bytes_of(self.buffer) != self.value:
            raise unsupported(
                "a `const char*` into text that has changed since it was taken",
                "keep a std::string, and call c_str() where it is needed",
            )
        return self.value


class Container(Value):
    """Any library container, a string, a tuple or an array. `origin` is what first filled it."""

    __slots__ = ("items", "origin")

    def __init__(self, type_: Type, items: list[Any], origin: Any = None) -> None:
        self.type = type_
        self.items = items
        self.origin = origin

    def copy(self) -> "Container":
        return Container(self.type, [item.copy() for item in self.items], self.origin)

    def assign(self, fresh: "Container") -> None:
        self.origin = fresh.origin
        if self.type.kind in ("array", "tuple"):
            for mine, theirs in zip(self.items, fresh.items, strict=True):
                mine.assign(theirs)
        elif self.type.kind == "list" and self.type.name != "string_view":
            self.overwrite(0, fresh.items)
        else:
            self.items[:] = fresh.items

    def overwrite(self, start: int, fresh: list[Any]) -> None:
        """Replace the elements from `start` on, in place, so that references to them see it."""
        kept = min(len(self.items) - start, len(fresh))
        for mine, theirs in zip(self.items[start:], fresh, strict=False):
            mine.assign(theirs)
        self.items[start + kept :] = fresh[kept:]

    def moved_out(self) -> "Container":
        if self.type.kind in ("array", "tuple") or self.type.name == "optional":
            return Container(self.type, [item.moved_out() for item in self.items], self.origin)
        if self.type.name == "initializer_list":
            return self.copy()
        storage, self.items = self.items, []
        return Container(self.type, storage, self.origin)

    def weight(self) -> int:
        items = self.items
        if self.type.kind != "tuple" and items and type(items[0]) is Number:
            return len(items)
        return 1 + sum([item.weight() for item in items])


class References(Container):
    """What `std::tie`, `std::ref` and a string_view are: a copy refers to the same objects."""

    __slots__ = ()

    def copy(self) -> Container:
        return References(self.type, list(self.items), self.origin)

    def moved_out(self) -> Container:
        return self.copy()

    def weight(self) -> int:
        return len(self.items)


class Braces(Value):
    """A braced list, before the context gives it a type."""

    __slots__ = ("has_changed", "items", "names", "node", "uniform")

    def __init__(self, items: list[Value], node: Node, uniform: Type | None = None) -> None:
        self.type = BRACES
        self.items = items
        self.node = node
        self.uniform = uniform  # set if all items are numbers of this type
        self.names: list[str | None] = []  # for `{.a = 1}`
        self.has_changed = False  # an element changed an earlier one, as in `{i, ++i}`


class Pointer(Value):
    """A pointer or an iterator: a place in a list. `items` is None for a null pointer."""

    __slots__ = ("anchor", "items", "place", "step")

    def __init__(self, type_: Type, items: list[Any] | None, place: int = 0, step: int = 1) -> None:
        self.type = type_
        self.items = items
        self.place = place
        self.step = step  # -1 for a reverse iterator
        # In a map, set or list an iterator stays with its element as others come and go.
        self.anchor: Value | None = None

    def copy(self) -> "Pointer":
        other = Pointer(self.type, None)
        other.assign(self)
        return other

    def assign(self, fresh: "Pointer") -> None:
        self.items, self.place, self.step = fresh.items, fresh.place, fresh.step
        self.anchor = fresh.anchor

    def moved_out(self) -> "Pointer":
        taken = self.copy()
        if self.type.name in ("shared_ptr", "unique_ptr"):
            self.items = None
        return taken

    @property
    def index(self) -> int:
        items, anchor = self.items or [], self.anchor
        if anchor is NOTHING:
            return len(items) if self.step > 0 else -1
        if anchor is not None and items[self.place : self.place + 1] != [anchor]:
            if anchor not in items:
                raise undefined("an iterator is used after its element was erased")
            self.place = items.index(anchor)
        return self.place

    def moved(self, distance: int) -> "Pointer":
        other = Pointer(self.type, self.items, self.index + distance * self.step, self.step)
        return other.anchored() if self.anchor is not None else other

    def anchored(self) -> "Pointer":
        items = self.items or []
        self.anchor = items[self.place] if 0 <= self.place < len(items) else NOTHING
        return self

    def target(self) -> Value:
        if self.items is None:
            raise undefined("a null pointer is dereferenced")
        target = element_at(self.items, self.index)
        if isinstance(target, Object) and target.type != self.type.element:
            return target.seen_as(self.type.element)
        return target


class Object(Value):
    """An instance of a class written in C++. `host` is its base class that we supply, if any."""

    __slots__ = ("_host", "_whole", "fields")

    def __init__(self, type_: Type, fields: dict[Any, Value], host: Value | None = None) -> None:
        self.type = type_
        self.fields = fields
        self._host = host
        self._whole: Object | None = None

    @property
    def whole(self) -> "Object":
        """The complete object, where this one is its base."""
        return self._whole or self

    @property
    def host(self) -> Value | None:
        return (self._whole or self)._host

    @host.setter
    def host(self, host: Value) -> None:
        self.whole._host = host

    def seen_as(self, type_: Type) -> Value:
        """The same object, as a reference to another of its classes shows it."""
        if self.host is not None and self.host.type == type_:
            return self.host
        view = Object(type_, self.fields)
        view._whole = self.whole
        return view

    def copy(self) -> "Object":
        type_ = self.type
        type_.scope.check_copyable()
        fields = {
            key: value if key.is_reference else value.copy()
            for key, value in self.fields.items()
            if type_.scope.derives_from(key.owner)
        }
        host = self.host
        has_host = host is not None and type_.scope.derives_from(host.type.scope)
        return Object(type_, fields, host.copy() if host and has_host else None)

    def assign(self, fresh: "Object") -> None:
        for key, value in fresh.fields.items():
            self.fields[key].assign(value)
        if self.host and fresh.host:
            self.host.assign(fresh.host)

    def moved_out(self) -> "Object":
        taken = self.copy()
        for key in taken.fields:
            if not key.is_reference and not key.variable.is_constant:
                taken.fields[key] = self.fields[key].moved_out()
        return taken

    def weight(self) -> int:
        own = [value.weight() for key, value in self.fields.items() if not key.is_reference]
        return 4 + sum(own) + (self.host.weight() if self.host else 0)


def unwrapped(value: Value, wanted: Type = VOID) -> Value:
    """What a `std::ref` refers to, unless the wrapper itself is wanted; else the value."""
    is_wrapper = type(value) is References and value.type.kind == "class"
    if is_wrapper and wanted != value.type and wanted.kind != "deduced":
        assert isinstance(value, References)
        return element_at(value.items, 0)
    return value


def parts_of(value: Value) -> list[Value]:
    """A value and all that it holds."""
    parts = [value]
    for part in parts:
        if isinstance(part, Container | Braces):
            parts += part.items
        elif isinstance(part, Object):
            parts += [held for key, held in part.fields.items() if not key.is_reference]
    return parts


def boolean(value: object) -> Number:
    return Number(1 if value else 0, BOOL)


def truth(value: Value) -> bool:
    if isinstance(value, Number) and value.type.kind != "enum class":
        return bool(value.get())
    if isinstance(value, Text):
        return value.value is not None
    if isinstance(value, Pointer):
        return value.items is not None
    if isinstance(value, Container) and value.type.name == "optional":
        return bool(value.items)
    if value.type.kind == "function":
        return getattr(value, "routine", None) is not None
    raise unsupported(f"a value of type `{value.type}` as a condition")


def whole_number(value: Value) -> int:
    if not isinstance(value, Number) or value.type.kind == "enum class":
        raise mismatch(value, "an integer")
    try:
        return int(value.get())
    except (OverflowError, ValueError):
        raise undefined(f"{value.value} is converted to an integer") from None


def element_at(items: list[Any], index: int) -> Value:
    if not 0 <= index < len(items):
        raise undefined(f"element {index} of {len(items)} is used")
    item: Value = items[index]
    return item


def address_of(value: Value) -> Pointer:
    return Pointer(pointer_to(value.type), [value])


def is_text(value: Value) -> bool:
    """A C string, a std::string or an array of char."""
    if isinstance(value, Container):
        return value.type in STRINGS or (value.type.name, value.type.args[:1]) == _CHARS
    return isinstance(value, Text) or (value.type == C_STRING and isinstance(value, Pointer))


_CHARS = ("[]", (CHAR,))


def bytes_of(value: Value) -> bytes:
    if isinstance(value, Text):
        return value.get().partition(b"\0")[0]
    if not isinstance(value, Container | Pointer) or not is_text(value):
        raise mismatch(value, "a string")
    items = value.items or []
    if isinstance(value, Pointer):
        element_at(items, value.index)
        items = items[value.index :]
    if value.type in STRINGS:
        return bytes([char.value & 255 for char in items])
    end = next((i for i, char in enumerate(items) if not char.get()), None)
    if end is None:
        raise undefined("an array of char with no terminator is used as a string")
    return bytes([char.value & 255 for char in items[:end]])


def chars(data: bytes) -> list[Any]:
    return [Number(code, CHAR) for code in memoryview(data).cast("b")]


def mismatch(value: Value, wanted: object) -> Refusal:
    wanted = f"`{wanted}`" if isinstance(wanted, Type) else wanted
    given = "a braced list" if isinstance(value, Braces) else f"a value of type `{value.type}`"
    return invalid(f"{given} is used where {wanted} is needed")
