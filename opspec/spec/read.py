"""Reading a YAML spec into the model, with every finding in one go."""

import re
from collections.abc import Collection
from contextlib import closing, suppress

from opspec.checks import check_op, setting_fault, unknown_soc
from opspec.config import Config
from opspec.findings import NOWHERE, Finding, Span
from opspec.limits import MAX_TENSORS
from opspec.model import Op, Reading, Target, Tensor
from opspec.rules.definitions import INVALID_SETTING
from opspec.rules.spec import INVALID_REFERENCE, MISSING_KEY, SPEC_TOO_LARGE, UNSUPPORTED_VERSION
from opspec.settings import DEFAULT_FLAGS, FLAGS, in_force
from opspec.spec.attrs import read_attrs
from opspec.spec.document import Document, GiveUp, Node
from opspec.spec.example import read_example
from opspec.spec.names import first_of_each, suggest
from opspec.spec.overrides import (
    Fields,
    SocView,
    check_scopes,
    merged_section,
    shapes_tensors,
    soc_scopes,
    view_of,
)
from opspec.spec.parsing import parse
from opspec.spec.rows import Rows, check_all_used, read_rows
from opspec.spec.schema import check_schema
from opspec.spec.tensors import check_dtypes_given, read_tensor
from opspec.tree import DISK, Tree, UnreadableFile

FORMAT_VERSION = 1
_FLAG_KEYS = {flag.name: flag.key for flag in FLAGS}
_NO_ROWS = Rows(1, {}, NOWHERE)
_Signature = tuple[tuple[Tensor, ...], tuple[Tensor, ...], Span]


def read_spec(path: str, config: Config, tree: Tree = DISK) -> Reading:
    try:
        text = tree.utf8(path).decode("utf-8-sig", "replace")
    except UnreadableFile as error:
        return Reading(findings=(error.finding(path),))
    return read_spec_text(path, text, config.extra_socs)


def read_spec_text(path: str, text: str, extra_socs: Collection[str] = ()) -> Reading:
    document = Document(path)
    op = None
    with closing(document), suppress(GiveUp):
        spec = parse(document, text)
        _check_readable(spec)
        check_schema(spec)
        op = _op(spec, extra_socs) if spec else None
    if op and not document.findings:
        return Reading((op,))
    if op:
        document.findings += check_op(op, extra_socs)
    # The name ties these findings to an op even when the YAML is broken.
    stated = re.search(r"""^op:[ \t]*["']?(\w+)""", text, re.MULTILINE)
    name = (op and op.name) or (stated and stated[1]) or None
    # A mistake shows up once for each SoC that sees it.
    findings: dict[tuple[str, Span], Finding] = {}
    for finding in document.findings:
        detail = finding.message if finding.rule == MISSING_KEY.name else finding.rule
        findings.setdefault((detail, finding.span), finding._replace(op=name))
    return Reading(findings=tuple(findings.values()))


def _check_readable(spec: Node) -> None:
    version = spec["opspec"]
    if type(version.value) is int and version.value != FORMAT_VERSION:
        message = f"this opspec reads format {FORMAT_VERSION}, not {version.value}"
        help = "upgrade opspec, or write `opspec: 1`"
        raise spec.document.give_up(UNSUPPORTED_VERSION.at(version.span, message, help))
    tensors = len(spec["inputs"].children) + len(spec["outputs"].children)
    if max(tensors, len(spec["attrs"].children)) > MAX_TENSORS:
        message = f"the op has more than {MAX_TENSORS} tensors or attributes"
        help = "for many alike, use one `dynamic` tensor or one list attribute"
        raise spec.document.give_up(SPEC_TOO_LARGE.at(spec.span, message, help))


def _op(spec: Node, extra_socs: Collection[str]) -> Op:
    """After a finding this is a partial op, good only for further checks."""
    if "inputs" not in spec.children and "outputs" not in spec.children:
        help = "add `inputs` or `outputs`, each a list of `{name: x, dtype: float16}`"
        spec.report(MISSING_KEY, "the op has no tensors", help)
    name, fallback = spec["op"].value or "", bool(spec["fallback"].value)
    targets = _targets(spec, name, fallback, extra_socs)
    check_all_used(spec)
    attrs = read_attrs(spec["attrs"])
    return Op(
        name=name,
        targets=targets,
        attrs=attrs,
        fallback=fallback,
        strict_format=bool(spec["strict_format"].value),
        launch_on_empty_outputs=bool(spec["launch_on_empty_outputs"].value),
        hccl_groups=tuple(node.value for node in spec["hccl_groups"]),
        hccl_servers=spec["hccl_servers"].value or {},
        callbacks=spec["callbacks"].value or {},
        comments={
            section: tuple(text.value for text in node.one_or_many())
            for section, node in spec["comments"].entries().items()
        },
        summary=spec["summary"].value or "",
        reference=_reference(spec["reference"]) if spec["reference"] else None,
        example=read_example(spec, attrs) if spec["example"] else None,
        span=spec["op"].span if spec["op"] else spec.span,
    )


def _targets(spec: Node, name: str, fallback: bool, extra: Collection[str]) -> dict[str, Target]:
    socs = first_of_each(spec["socs"], "SoC")
    for soc, node in list(socs.items()):
        if finding := unknown_soc(soc, node.span, extra):
            spec.document.add(finding)
            node.reject()
            del socs[soc]
    check_scopes(spec, socs)
    scopes_of: dict[str, list[Node]] = {}
    for scope in soc_scopes(spec):
        for soc in dict.fromkeys(node.value for node in scope["socs"]):
            scopes_of.setdefault(soc, []).append(scope)

    # SoCs with the same overrides share their work.
    signatures: dict[tuple[Node, ...], _Signature] = {}
    settings: dict[tuple[Node, ...], dict[str, str]] = {}
    targets = {}
    for soc in socs or [""]:  # with no sound SoC, the rest of the spec is still checked
        scopes = tuple(scopes_of.get(soc, ()))
        if (shaping := tuple(filter(shapes_tensors, scopes))) not in signatures:
            signatures[shaping] = _signature(spec, view_of(spec, soc, shaping))
        if scopes not in settings:
            sections = (merged_section(spec, key, soc, scopes) for key in ("flags", "extra"))
            settings[scopes] = in_force(name, _stated_settings(*sections), fallback)
        if soc:
            inputs, outputs, rows_span = signatures[shaping]
            targets[soc] = Target(soc, inputs, outputs, settings[scopes], socs[soc].span, rows_span)
    return targets


def _signature(spec: Node, view: SocView) -> _Signature:
    check_dtypes_given(view)
    rows = read_rows(view)
    inputs, outputs = (
        tuple([read_tensor(entry, rows or _NO_ROWS, view.input_names) for entry in side])
        for side in (view.inputs, view.outputs)
    )
    if rows is None or view.fields_in_doubt or spec["inputs"].damaged or spec["outputs"].damaged:
        return (), (), NOWHERE
    return inputs, outputs, rows.span


def _stated_settings(flags: Fields, extra: Fields) -> dict[str, str]:
    stated: dict[str, object] = dict(DEFAULT_FLAGS)
    stated.update({_FLAG_KEYS[name]: node.value for name, node in flags.items() if node})
    for key, node in extra.items():
        if not node or node.value is None:
            continue
        value = str(node.value).lower() if isinstance(node.value, bool) else node.text
        flag = next((flag.name for flag in FLAGS if flag.key == key), None)
        if flag and value in ("true", "false"):
            help = f"write `flags: {{{flag}: {value}}}`"
            node.report(INVALID_SETTING, f"`{key}` is one of the flags", help, at_key=True)
        elif fault := setting_fault(key, value):
            node.report(INVALID_SETTING, *fault, at_key=True)
        else:
            stated[key] = value
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in stated.items()
        if value is not None
    }


def _reference(node: Node) -> str:
    reference: str = node.value
    place, colon, function = reference.rpartition(":")
    if not colon:
        place, function = reference, ""
    is_file = place.endswith(".py") and len(place) > len(".py") and place.isprintable()
    is_module = all(part.isidentifier() for part in place.split("."))
    if (is_file and not colon) or ((is_file or is_module) and function.isidentifier()):
        return reference
    likely = ":".join(place.rsplit(".", 1)) if is_module and "." in place and not colon else None
    help = "write `module:function`, or `file.py:function` for a file beside the spec"
    suggest(node, INVALID_REFERENCE, f"`{reference}` does not name a function", likely, help)
    return reference
