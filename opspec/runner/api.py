"""`opspec.run`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opspec.config import Config
from opspec.errors import OpspecError
from opspec.facts.socs import SOCS, current_name, resolve_soc
from opspec.model import Op, Target
from opspec.paths import StrPath
from opspec.phrases import listed
from opspec.project.lookup import find_ops
from opspec.runner.choices import ShapeChoice, choices_from
from opspec.runner.core import NO_CHOICES, Runner
from opspec.runner.loading import ReferenceChoice
from opspec.runner.names import distinct

_MOST_RUNNERS = 256
# A runner keeps its op alive, so the id in its key cannot come to mean another.
_runners: dict[tuple[int, str, object, bool], Runner] = {}


def run(
    op: str | Op,
    soc: str,
    inputs: Mapping[str, Any] | None = None,
    attrs: Mapping[str, Any] | None = None,
    *,
    output_dtypes: Mapping[str, Any] | Sequence[Any] | None = None,
    specs: StrPath | None = None,
    reference: ReferenceChoice | None = None,
    lenient: bool = False,
    config: Config | None = None,
    dtype: Any = None,
    shape: ShapeChoice | None = None,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Compute an op with its reference function, and give a new array for each output's name.

    A dynamic input or output is a list of arrays. With no `inputs`, this runs the spec's example,
    varied by `dtype`, `shape` (each one value, or a mapping by name), `sizes` and `seed`.
    `lenient` converts the reference's results to the row's dtypes, and drops surplus ones.
    Raises OpspecError for a call that the op refuses.
    """
    runner = runner_for(op, soc, specs, reference, config, lenient)
    outputs = runner.output_dtypes(output_dtypes) if output_dtypes else {}
    plain = dtype is None and shape is None and sizes is None and seed == 0
    choices = NO_CHOICES if plain else choices_from(dtype, shape, sizes, seed)
    attrs = _by_name(attrs or {}, "attrs")
    if inputs is None:
        return runner.compute(runner.example_call(attrs, outputs, choices))
    return runner.compute(runner.given_call(_by_name(inputs, "inputs"), attrs, outputs, choices))


def runner_for(
    op: str | Op,
    soc: str,
    specs: StrPath | None = None,
    reference: ReferenceChoice | None = None,
    config: Config | None = None,
    lenient: bool = False,
) -> Runner:
    """The runner for an op on the SoC that a table, chip or former name means."""

    def definitions(table: str | None) -> Sequence[Op]:
        return (op,) if isinstance(op, Op) else find_ops(op, specs, config, table)

    found, target = _on_soc(definitions, soc, config)
    key = (id(found), target.soc, id(reference) if callable(reference) else reference, lenient)
    runner = _runners.get(key)
    if runner is None or runner.is_stale():
        if len(_runners) >= _MOST_RUNNERS:
            _runners.clear()
        runner = _runners[key] = Runner(found, target, reference, lenient)
    return runner


def _on_soc(
    definitions: Callable[[str | None], Sequence[Op]], soc: str, config: Config | None
) -> tuple[Op, Target]:
    ops = definitions(soc if soc in SOCS else None)
    for op in ops:
        if soc in op.targets:
            return op, op.targets[soc]
    tables = distinct(table for op in ops for table in op.targets)
    name = resolve_soc(str(soc), [*tables, *(config.extra_socs if config else ())])
    # A table name stands for itself first, and only then for the same SoC's other name.
    for table in (name, *(each for each in tables if current_name(each) == current_name(name))):
        for op in definitions(table):  # again, as an msopgen JSON takes the SoC that is asked for
            if table in op.targets:
                return op, op.targets[table]
    raise OpspecError(
        f"{ops[0].name} is not defined for {name}", f"it runs on {listed(tables, most=30)}"
    )


def _by_name(given: Mapping[str, Any], what: str) -> Mapping[str, Any]:
    if type(given) is dict or isinstance(given, Mapping):
        return given
    raise OpspecError(f"`{what}` is a {type(given).__name__}", "give a dict, by name")
