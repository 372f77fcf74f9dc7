"""Making a binary.json agree with the spec. Entries that need no change keep every byte."""

from collections.abc import Iterator, Sequence
from typing import Any

from opspec.companions.binary_json import BinaryJson
from opspec.companions.coverage import coverage
from opspec.companions.json_text import extent_of
from opspec.companions.locate import soc_of
from opspec.emit.binary_json import Json, digest, entries
from opspec.findings import Finding, Span
from opspec.generation.entry_shapes import with_attrs, with_tensors
from opspec.generation.json_edits import Restyler, same
from opspec.generation.losses import Loss
from opspec.generation.mending import Mended, Task
from opspec.generation.new_entries import new_entries
from opspec.model import Op, Target
from opspec.phrases import listed
from opspec.rules import companions as rules
from opspec.rules.generation import EDIT_BY_HAND

_TENSOR_RULES = (rules.BINARY_TENSORS, rules.BINARY_INDEX, rules.BINARY_PARAM_TYPE)
_ATTR_RULES = (rules.BINARY_ATTR_SET, rules.BINARY_ATTR_ORDER, rules.BINARY_ATTR_TYPE)


def mend_binary(file: BinaryJson, task: Task) -> Mended:
    """One step. The result is checked again, since one fault can hide the next."""
    text = file.source.text
    target = task.op.targets.get(soc_of(file.source.path) or "")
    if task.has(rules.BINARY_OP_TYPE):
        return Mended(_with_value(file, "op_type", task.op.name))
    if target is None:
        return Mended(text)
    if (reshaped := _reshaped(file, task, target)).text != text:
        return reshaped
    if task.has(rules.BINARY_ROW_MISSING):
        return Mended(_extended(file, task, target))
    if task.has(rules.BINARY_ROW_EXTRA) and task.may_remove:
        return _pruned(file, target)
    return Mended(text)


def unextended(file: BinaryJson, op: Op, before: Op) -> Iterator[Finding]:
    """Warns of a file that this change bears on, but whose rows `validate` cannot judge."""
    path = file.source.path
    soc = soc_of(path) or ""
    target, old = op.targets.get(soc), before.targets.get(soc)
    if target is None:
        shared = op.targets.keys() & before.targets.keys()
        if soc in op.conditional_socs and any(op.targets[s] != before.targets[s] for s in shared):
            yield EDIT_BY_HAND.at(
                Span(path),
                f"{soc} is registered under an #if, so {path} was not checked against this change",
                "if that SoC shares the tensors that changed, edit its entries too",
                soc=soc,
            )
        return
    if not file.has_own_keys:
        return
    missing, spare = coverage(file.entries, target)
    rows, old_rows = target.rows, set(old.rows if old else ())
    help = f"give it an entry for each new row on {soc}, with the key that the op computes"
    if old is None:
        action = "tell whether this copy of another SoC's file fits"
    elif any(rows[row] not in old_rows for row in missing):
        action = "extend it"
    elif spare and not old_rows.issubset(rows):
        action, help = "tell which entries are now spare", "delete those of the rows that went"
    else:
        return
    yield EDIT_BY_HAND.at(
        file.span("op_list", 0, "simplified_key") if old else Span(path),
        f"{path} has its own `simplified_key` strings, so opspec cannot {action}",
        help,
        soc=soc,
    )


def _reshaped(file: BinaryJson, task: Task, target: Target) -> Mended:
    before = task.before.targets.get(target.soc, target)
    values: list[Json] = []
    dropped: list[str] = []
    taken: set[str] = set()
    for entry in file.document["op_list"] or ():
        if task.has(*_TENSOR_RULES) and not (file.has_own_keys and task.has(rules.BINARY_TENSORS)):
            changed, names = with_tensors(entry, task.op, target, before)
            if task.may_remove or not names:
                entry = changed
                dropped += names
        if task.has(*_ATTR_RULES):
            entry, names = with_attrs(entry, task.op, task.may_remove)
            dropped += names
        if task.has(rules.BINARY_DUPLICATE_FILENAME) and entry["bin_filename"] in taken:
            entry = entry | {"bin_filename": f"{task.op.name}_{digest(task.op.name, entry)}"}
        taken.add(entry["bin_filename"])
        values.append(entry)
    if same(values, file.document["op_list"] or []):
        return Mended(file.source.text)
    losses = tuple(
        Loss(f"the entries' {name}", file.span("op_list", 0)) for name in dict.fromkeys(dropped)
    )
    return Mended(_with_entries(file, list(enumerate(values))), losses)


def _extended(file: BinaryJson, task: Task, target: Target) -> str:
    old: list[Json] = file.document["op_list"]
    if not old:
        return _with_value(file, "op_list", list(entries(task.op, target)))
    following: dict[int, list[tuple[int, Json]]] = {}
    for value, neighbour, after in new_entries(file, task.op, target):
        following.setdefault(after, []).append((neighbour, value))
    values = following.get(-1, [])
    for number, entry in enumerate(old):
        values += [(number, entry), *following.get(number, ())]
    return _with_entries(file, values)


def _pruned(file: BinaryJson, target: Target) -> Mended:
    spare = coverage(file.entries, target).spare_entries
    gone = set(spare)
    kept = [(at, entry) for at, entry in enumerate(file.document["op_list"]) if at not in gone]
    names = listed((f"`{file.entries[number].bin_filename}`" for number in spare), most=3)
    what = f"the entry {names}" if len(spare) == 1 else f"the entries {names}"
    span = file.span("op_list", spare[0], "bin_filename")
    return Mended(_with_entries(file, kept), (Loss(what, span),))


def _with_entries(file: BinaryJson, values: Sequence[tuple[int, Json]]) -> str:
    """Each value is written like the old entry whose index it has beside it."""
    text = file.source.text
    start, end = extent_of(text, "op_list")
    array = Restyler(text).relisted(text[start:end], file.document["op_list"], values)
    return text[:start] + array + text[end:]


def _with_value(file: BinaryJson, key: str, value: Any) -> str:
    text = file.source.text
    start = extent_of(text).start
    changed = Restyler(text).patched(text[start:], file.document, file.document | {key: value})
    return text[:start] + changed
