"""Classes written in C++: their members, constructors and virtual functions."""

from collections.abc import Callable, Sequence
from typing import Any

from opspec.cpp.interpreter.convert import bind, changed_in_braces, unnarrowed, with_inner_braces
from opspec.cpp.interpreter.functions import Overloads, enter, invoke, run_body
from opspec.cpp.interpreter.lookup import UnresolvedName, entity_of, type_of
from opspec.cpp.interpreter.machine import ClassScope, Machine, Template
from opspec.cpp.interpreter.matching import Choice
from opspec.cpp.interpreter.ranking import all_convert
from opspec.cpp.interpreter.scopes import Entity, Field, Scope
from opspec.cpp.interpreter.types import Type
from opspec.cpp.interpreter.values import Braces, Object, Value
from opspec.cpp.interpreter.variables import arguments, initial_value, initialized, variable_type
from opspec.cpp.refusal import Refusal, invalid, unsupported
from opspec.cpp.syntax.nodes import CONVERSION, Node, last_word


class Class(ClassScope):
    """Its members are declared, by `fill`, only when one is first looked for."""

    def __init__(
        self,
        m: Machine,
        node: Node,
        parent: Scope,
        fill: Callable[["Class"], None],
        args: tuple[Any, ...] = (),
    ) -> None:
        super().__init__(parent)
        self.node = node
        self.position = node.start
        self.name = last_word(node.parts[0])
        self.type = Type("class", self.name, args, scope=self)
        self.template: Template | None = None
        self.fields: list[Field] = []
        self.constructors = Overloads(self.name)
        self.inherits_constructors = False
        self._m = m
        self._fill: Callable[[Class], None] | None = fill
        self._bases: list[Type] = []
        self._fault: Refusal | None = None
        self._inherited: dict[str, Entity] = {}

    def complete(self) -> None:
        if fill := self._fill:
            self._fill = None
            self.names[self.name] = self.type
            try:
                self._bases = [self._base(node) for node in self.node.parts[1]]
                fill(self)
            except Refusal as refusal:
                self._fault = refusal
        if self._fault:
            raise self._fault

    def _base(self, node: Node) -> Type:
        base = type_of(self._m, node, self.parent or self)
        if base.kind != "class" or base.scope.derives_from(self):
            refusal = unsupported(f"a class derived from `{base}`")
            refusal.span = self._m.span(node)
            raise refusal
        return base

    def bases(self) -> Sequence[ClassScope]:
        self.complete()
        self._m.spend(len(self._bases))
        return [base.scope for base in self._bases]

    def member(self, word: str) -> Entity:
        if self._fill or self._fault:
            self.complete()
        if (entity := self.names.get(word)) is not None:
            return entity
        if word not in self._inherited:
            found = [e for base in self._bases if (e := base.scope.member(word)) is not None]
            self._inherited[word] = found[0] if found else None
        return self._inherited[word]

    def has_from_dependent_base(self, word: str) -> bool:
        if word in self.names or not (templates := self.templates()):
            return False
        parameters = {name for template in templates for name in template.names}
        return all(
            base.scope.member(word) is None or self._m.words(node) & parameters
            for base, node in zip(self._bases, self.node.parts[1], strict=False)
        )

    def check_copyable(self) -> None:
        """A copy is made member by member, so a class that copies otherwise is refused."""
        assignments = self.names.get("operator=")
        for declared in self.constructors.declarations + getattr(assignments, "declarations", []):
            listed = declared.function.parameters
            node = listed[0].type if declared.function.body and len(listed) == 1 else None
            if node and node.kind == "reference" and self._m.words(node.parts) == {self.name}:
                raise unsupported(f"the copy constructor or assignment of `{self.name}`")
        for base in self.bases():
            if isinstance(base, Class):
                base.check_copyable()

    def converter(self, m: Machine, target: Type) -> Callable[[Value], Value] | None:
        overloads = self.member(CONVERSION)
        results = [
            (type_of(m, each.function.result, each.scope), each)
            for each in (overloads.declarations if overloads else ())
            if not each.template
        ]
        exact = [each for result, each in results if result == target]
        found = exact or [
            each for result, each in results if result.bits and target.kind in ("int", "float")
        ]
        if len(found) != 1:
            return None
        return lambda this: invoke(m, Choice(found[0], found[0].scope, []), [], m.calls[-1], this)

    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        self.complete()
        key = "converting", self, *map(id, args)
        if key in m.cache:  # a conversion cannot go through a second one
            return False
        m.cache[key] = True
        try:
            if self._is_aggregate():
                parts = self._bases + self.aggregate_parts(m)
                return braced and all_convert(m, args, parts[: len(args)])
            if self.inherits_constructors and self._bases:
                base = self._bases[0]
                if base.scope.accepts(m, base, args, braced):
                    return True
            choices = self.constructors.viable(m, args)
            return any("explicit" not in c.declared.function.specifiers for c in choices)
        finally:
            del m.cache[key]

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        return self._made(m, args, braces, zeroed=True)

    def default(self, m: Machine, type_: Type) -> Value:
        return self._made(m, [], None, zeroed=False)

    def _made(self, m: Machine, args: list[Value], braces: Braces | None, zeroed: bool) -> Value:
        self.complete()
        this = Object(self.type, {})
        ancestors = list(self.bases())
        for ancestor in ancestors:
            ancestors += ancestor.bases()
        if len(set(ancestors)) < len(ancestors):
            raise unsupported(f"`{self.name}`, which inherits from one class twice")
        if len(m.calls) > 1 and self._has_destructor():
            raise unsupported(f"the destructor of `{self.name}`")
        self.initialize(m, this, args, braces, zeroed)
        return this

    def _has_destructor(self) -> bool:
        declared = getattr(self.names.get(f"~{self.name}"), "declarations", [])
        return any(each.function.body and each.function.body.get() for each in declared) or any(
            isinstance(base, Class) and base._has_destructor() for base in self.bases()
        )

    def aggregate_parts(self, m: Machine) -> list[Type]:
        self.complete()
        fields = self.fields if self._is_aggregate() else []
        return [variable_type(m, field.variable, self) for field in fields]

    def _is_aggregate(self) -> bool:
        own = [d for d in self.constructors.declarations if "default" not in d.function.specifiers]
        return not own and not self.inherits_constructors

    def initialize(
        self, m: Machine, this: Object, args: list[Value], braces: Braces | None, zeroed: bool
    ) -> None:
        self.complete()
        m.spend(4)
        m.used[self.node] = None
        if self._is_aggregate() and (braces or not args):
            self._aggregate(m, this, braces, zeroed)
            return
        if braces and braces.items and self._takes_list(m, braces):
            args = [braces]
        if self.inherits_constructors and self._bases and not self.constructors.viable(m, args):
            self._initialize_base(m, this, self._bases[0], args, braces)
            self._members(m, this, Scope(self, {"this": this}), {}, self._bases[1:], False)
            return
        self._run(m, this, self.constructors.choose(m, args), args, zeroed)

    def _takes_list(self, m: Machine, braces: Braces) -> bool:
        choices = self.constructors.viable(m, [braces])
        return any(choice.types[0].name == "initializer_list" for choice in choices)

    def _run(
        self, m: Machine, this: Object, choice: Choice, args: list[Value], zeroed: bool
    ) -> None:
        function = choice.declared.function
        scope = enter(m, choice, args, this)

        def initializers() -> None:
            stated: dict[Any, Node] = {}
            for node in function.initializers.get() if function.initializers else ():
                if node.kind != "initializer":
                    m.run(node, scope)
                name, value = node.parts
                stated[entity_of(m, name, choice.scope)] = value
            if self.type in stated:
                self._initialize_from(m, this, self.type, stated[self.type], scope)
            else:
                self._members(m, this, scope, stated, self._bases, zeroed and not function.body)

        run_body(m, function, scope, m.calls[-1], initializers)

    def _members(
        self,
        m: Machine,
        this: Object,
        scope: Scope,
        stated: dict[Any, Node],
        bases: list[Type],
        zeroed: bool,
    ) -> None:
        for base in bases:
            if base in stated:
                self._initialize_from(m, this, base, stated[base], scope)
            else:
                self._initialize_base(m, this, base, [], None)
        this.type = self.type  # until now, virtual calls reached only the bases
        for field in self.fields:
            if node := stated.get(field):
                type_ = variable_type(m, field.variable, self)
                this.fields[field] = initialized(m, type_, field.is_reference, node, scope)
            elif not self._is_opaque(m, field):
                own = Scope(self, {"this": this})
                this.fields[field] = initial_value(m, field.variable, own, zeroed)

    def _is_opaque(self, m: Machine, field: Field) -> bool:
        """A blank member whose type is in an absent header matters only if it is used."""
        value = field.variable.value
        if value is None or value.kind == "null" or not m.words(value):
            try:
                variable_type(m, field.variable, self)
            except UnresolvedName:
                return True
        return False

    def _initialize_from(
        self, m: Machine, this: Object, base: Type, node: Node, scope: Scope
    ) -> None:
        braces = m.run(node, scope) if node.kind == "braces" else None
        args = braces.items if braces else arguments(m, node.parts, scope)
        try:
            self._initialize_base(m, this, base, args, braces)
        except Refusal as refusal:
            refusal.span = refusal.span or m.span(node)
            raise

    def _initialize_base(
        self, m: Machine, this: Object, base: Type, args: list[Value], braces: Braces | None
    ) -> None:
        if isinstance(base.scope, Class):
            base.scope.initialize(m, this, args, braces, zeroed=False)
        elif this.host is None:
            this.host = base.scope.construct(m, base, args, braces)
        else:
            raise unsupported(f"a class with two copies of `{base}` or its like among its bases")

    def _aggregate(self, m: Machine, this: Object, braces: Braces | None, zeroed: bool) -> None:
        items = list(braces.items) if braces else []
        names = braces.names if braces else []
        for base in self._bases:
            first = items.pop(0) if items and not names else None
            if first is not None and not isinstance(first, Braces):
                raise unsupported(f"the base `{base}` initialized without its own braces")
            self._initialize_base(m, this, base, first.items if first else [], first)
        this.type = self.type
        words = [field.variable.word for field in self.fields]
        if braces and not names:
            items = with_inner_braces(m, items, self.aggregate_parts(m), braces.node)
        given = dict(zip(names or words, items, strict=False))
        if len(items) > len(words) or set(given) - set(words):
            raise invalid(f"`{self.name}` has the members {', '.join(words) or '(none)'}")
        for field, word in zip(self.fields, words, strict=True):
            type_ = variable_type(m, field.variable, self)
            if word not in given:
                value = initial_value(m, field.variable, Scope(self, {"this": this}), zeroed)
            elif field.is_reference:
                if braces and braces.has_changed:
                    raise changed_in_braces()
                value = bind(m, given[word], type_, True)
            else:
                value = unnarrowed(m, given[word], type_)
            this.fields[field] = value
