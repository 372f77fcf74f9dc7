"""Calling a reference: in opspec's own convention, or in that of the vendor's golden.py."""

import inspect
from copy import deepcopy
from typing import Any, SupportsIndex

from opspec.model import Attr, Op, Target
from opspec.phrases import counted, quoted
from opspec.runner import golden
from opspec.runner.attributes import names_dtype
from opspec.runner.call import Call, Tensors
from opspec.runner.failures import BadOutputs, ReferenceFailed, users_code
from opspec.runner.loading import Loaded
from opspec.runner.results import checked_outputs
from opspec.tensors.dtypes import can_hold, numpy_dtype


class OutputDtypes(tuple[str, ...]):
    """The outputs' dtypes in order. An output's name serves as an index too."""

    names: tuple[str, ...]

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)


class Reference:
    def __init__(self, loaded: Loaded, op: Op, target: Target, lenient: bool) -> None:
        self._loaded, self._op, self._target = loaded, op, target
        self._lenient = lenient
        self._mend = (
            golden.converted if lenient else golden.with_bools if loaded.is_golden else None
        )
        self._names = [tensor.name for tensor in target.inputs]
        try:
            self._signature: inspect.Signature | None = inspect.signature(loaded.function)
        except (TypeError, ValueError):  # such as a ufunc
            self._signature = None
        self._parameters = dict(self._signature.parameters) if self._signature else {}
        self._takes_any = any(p.kind is p.VAR_KEYWORD for p in self._parameters.values())
        self._bound = loaded.is_ours

    @property
    def _place(self) -> str:
        """Its file and, where known, the line of its `def`."""
        code = getattr(self._loaded.function, "__code__", None)
        return f"{self._loaded.path}:{code.co_firstlineno}" if code else self._loaded.path

    def outputs(self, call: Call) -> Tensors:
        result = self._result(call)
        if self._lenient:
            result = golden.without_surplus(result, self._target)
        try:
            return checked_outputs(result, self._target.outputs, call.row, self._mend)
        except BadOutputs as error:
            message = f"{self._place}: the reference returned {error.message}"
            raise BadOutputs(message, error.help) from None

    def _result(self, call: Call) -> Any:
        function, path, folder, is_golden, is_ours = self._loaded
        inputs, keywords = self._golden_arguments(call) if is_golden else self._arguments(call)
        if not self._bound:
            self._require_binding(inputs, keywords)
        if is_ours:
            return function(*inputs, **keywords)
        for tensor in self._target.outputs:
            if can_hold(tensor.dtypes[call.row]):
                numpy_dtype(tensor.dtypes[call.row])  # so that `astype("bfloat16")` works
        # Lists are copied, so that the call that gets reported is the one that was made.
        inputs = [list(value) if isinstance(value, list) else value for value in inputs]
        advice = "mend the reference, or give it shapes, values and attributes that it takes"
        if self._op.example is None and not call.case_keywords:
            advice += "\nwith no example, random inputs are 4 x 8 unless given `--shape NAME=DIMS`"
        with users_code(path, folder, advice):
            return function(*inputs, **deepcopy(keywords))

    def explain_nan(self, call: Call) -> str | None:
        """Why this call gives NaN, if the function carries an `explain_nan` that knows."""
        explain = getattr(self._loaded.function, "explain_nan", None)
        if explain is None:
            return None
        with users_code(self._loaded.path, self._loaded.folder):
            reason = explain(*map(call.inputs.get, self._names), **call.attrs)
        return str(reason) if reason else None

    def _arguments(self, call: Call) -> tuple[list[Any], dict[str, Any]]:
        keywords = call.attrs
        if "soc" in self._parameters:
            keywords = {"soc": self._target.soc} | keywords
        if "output_dtypes" in self._parameters:
            dtypes = OutputDtypes(tensor.dtypes[call.row] for tensor in self._target.outputs)
            dtypes.names = tuple(tensor.name for tensor in self._target.outputs)
            keywords = {"output_dtypes": dtypes} | keywords
        return list(map(call.inputs.get, self._names)), keywords

    def _golden_arguments(self, call: Call) -> tuple[list[Any], dict[str, Any]]:
        keywords = golden.keywords(self._target, call) | call.attrs
        for attr in self._op.attrs:
            if self._keeps_own_default(attr, call):
                del keywords[attr.name]
        if not self._takes_any:
            keywords = {name: keywords[name] for name in self._parameters if name in keywords}
        return golden.writable_inputs(self._target, call), keywords

    def _keeps_own_default(self, attr: Attr, call: Call) -> bool:
        """The kit passes only what a case states, and some golden files count on that."""
        parameter = self._parameters.get(attr.name)
        if parameter is None or parameter.default is parameter.empty:
            return False
        if names_dtype(attr):  # None makes it read `output_dtypes`, as it knows no dtype's number
            return parameter.default is None and call.attrs[attr.name] == attr.default
        return attr.default == () and attr.name not in call.stated_attrs

    def _require_binding(self, inputs: list[Any], keywords: dict[str, Any]) -> None:
        try:
            if self._signature:
                self._signature.bind(*inputs, **keywords)
        except TypeError as error:
            raise ReferenceFailed(
                f"{self._place}: the reference's parameters do not fit the op: {error}",
                f"it gets {counted(len(inputs), 'input')} by position ({quoted(self._names)})"
                + (f", and by keyword {quoted(keywords)}" if keywords else ""),
            ) from None
        self._bound = True
