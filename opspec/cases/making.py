"""Making one case: its inputs, its golden outputs and its folder."""

import os

from opspec.cases.case import Case, CaseResult
from opspec.cases.folder import file_stems, write_folder
from opspec.cases.manifest import CaseInput, CaseOutput, Manifest
from opspec.errors import OpspecError
from opspec.runner.attributes import as_typed
from opspec.runner.call import Call, Tensors
from opspec.runner.core import Runner
from opspec.runner.names import members, split_member
from opspec.runner.repeatable import seeded_globally
from opspec.tensors.dtypes import Array, dtype_name
from opspec.tensors.memory import TooLarge, size_text


class OverLimit(OpspecError):
    """The case is larger than the caller wants."""


def make_case(
    runner: Runner, case: Case, output: str, seed: int, max_bytes: int | None
) -> CaseResult:
    try:
        call, outputs = _first_taken(runner, case, seed, max_bytes)
    except OpspecError as error:
        if isinstance(error, OverLimit):
            return CaseResult(case.name, "skipped", case.line, error=error)
        if case.varies and not isinstance(error, TooLarge):
            refusal = OpspecError(f"the op does not take these sizes: {error.message}")
            return CaseResult(case.name, "skipped", error=refusal)
        return CaseResult(case.name, "failed", case.line, error=error)
    outputs = {name: value for name, value in outputs.items() if name not in case.absent_outputs}
    manifest, arrays = _described(runner, case, call, outputs, seed)
    folder = os.path.join(output, os.fsdecode(case.name.encode()))  # UTF-8 in any locale
    try:
        write_folder(folder, manifest, arrays)
    except OpspecError as error:
        return CaseResult(case.name, "failed", case.line, error=error)
    size = sum(array.nbytes for array in arrays.values())
    return CaseResult(case.name, "written", case.line, folder, size)


def _first_taken(
    runner: Runner, case: Case, seed: int, max_bytes: int | None
) -> tuple[Call, Tensors]:
    # Default cases share the inputs of `opspec run`. Rows of a file often differ in nothing else.
    stream = case.name if case.line else ""
    for draft in case.drafts:
        if max_bytes is not None and (size := runner.stated_bytes(draft, case.row)) > max_bytes:
            raise OverLimit(f"its tensors take {size_text(size)}, more than {size_text(max_bytes)}")
        call = runner.made_call(draft, case.row, seed, stream)
        call = call._replace(case_keywords=case.keywords)
        try:
            with seeded_globally(seed):
                return call, runner.compute(call)
        except OpspecError as error:
            refusal = without_frames(error)
    raise refusal


def without_frames(error: OpspecError) -> OpspecError:
    """An error that is kept for the report must not keep the tensors of its frames alive."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


def _described(
    runner: Runner, case: Case, call: Call, outputs: Tensors, seed: int
) -> tuple[Manifest, dict[str, Array]]:
    """The manifest, and each array by its file. The names are those of the vendor's samples."""
    arrays: dict[str, Array] = {}
    inputs = []
    tensors = list(members(call.inputs))
    stems = file_stems([own_name for _, own_name, _ in tensors])
    for (name, own_name, array), stem in zip(tensors, stems, strict=True):
        arrays[file := f"input/input_{stem}.bin"] = array
        layout = runner.rows.inputs[name].formats[call.row]
        inputs.append(CaseInput(own_name, file, dtype_name(array.dtype), array.shape, layout))
    goldens = []
    tensors = list(members(outputs))
    stems = file_stems([own_name for _, own_name, _ in tensors])
    for (name, own_name, array), stem in zip(tensors, stems, strict=True):
        ending = f"_{stem}.bin" if len(tensors) > 1 else ".bin"
        arrays[file := f"output/golden{ending}"] = array
        tolerances = case.tolerances.get(name) or [None]
        goldens.append(
            CaseOutput(
                own_name,
                file,
                f"output/output{ending}",
                dtype_name(array.dtype),
                array.shape,
                runner.rows.outputs[name].formats[call.row],
                tolerances[min(split_member(own_name)[1] or 0, len(tolerances) - 1)],
            )
        )
    attributes = {name: as_typed(value) for name, value in call.attrs.items()}
    op, soc = runner.op.name, runner.target.soc
    return Manifest(case.name, op, soc, seed, attributes, tuple(inputs), tuple(goldens)), arrays
