"""Hypothesis strategies for valid models."""

from dataclasses import replace
from itertools import product

from hypothesis import strategies as st

from opspec.facts.dtypes import DTYPES
from opspec.facts.opdef import AICORE_CALLBACKS, COMMENT_SECTIONS, HCCL_SERVERS, OP_CALLBACKS
from opspec.model import Attr, Example, ExampleTensor, Fill, Follow, Op, Target, Tensor
from opspec.settings import FLAGS, in_force

dtypes = st.sampled_from(["float16", "float32", "bfloat16", "int8", "int32", "bool"])
formats = st.sampled_from(["ND", "ND", "NCHW", "FRACTAL_NZ"])
# Among them, words that YAML 1.1, a format or a variable would claim.
names = st.sampled_from(["x", "y", "n", "on", "null", "nd", "T", "t", "_a", "bias", "X", "true"])
one_line = st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"]), max_size=12)
texts = st.text(max_size=12) | st.sampled_from(["1e-3", "no", "a: b", "#", "~", "010", " x "])
floats = st.floats(width=32, allow_nan=False)
ints = st.integers(-(2**63), 2**63 - 1)


def tuples(element, **sizes):
    return st.lists(element, **{"max_size": 3} | sizes).map(tuple)


ATTR_VALUES = {
    "bool": st.booleans(),
    "float": floats,
    "int": ints,
    "str": one_line | st.sampled_from(["1e-3", "true", "", "0x10"]),
    "list_bool": tuples(st.booleans()),
    "list_float": tuples(floats),
    "list_int": tuples(ints),
    "list_list_int": tuples(tuples(ints)),
}


def rarely(strategy, usual=None):
    return st.integers(0, 5).flatmap(lambda roll: strategy if roll == 5 else st.just(usual))


@st.composite
def attrs(draw, name):
    kind = draw(st.sampled_from(list(ATTR_VALUES)))
    optional = draw(st.booleans())
    default = draw(ATTR_VALUES[kind] if optional else rarely(ATTR_VALUES[kind]))
    return Attr(name, kind, optional, default, draw(st.integers(0, 1)), draw(rarely(texts, "")))


@st.composite
def column_pools(draw):
    """Columns of one length, made of products, repeats and irregular rows."""
    rows = []
    for _ in range(draw(st.integers(1, 3))):
        axes = [draw(tuples(kind, min_size=1)) for kind in (dtypes, dtypes, formats)]
        order = draw(st.permutations(range(3)))
        rows += [[r[order.index(i)] for i in range(3)] for r in product(*(axes[i] for i in order))]
    first, second, layout = zip(*rows, strict=True)
    return [first, second, (draw(dtypes),) * len(rows)], [("ND",) * len(rows), layout]


@st.composite
def tensors(draw, name, pools, inputs):
    dtype_columns, format_columns = map(st.sampled_from, pools)
    column, layout = draw(dtype_columns), draw(format_columns)
    value_depend = draw(rarely(st.sampled_from(["required", "optional"])))
    scalar = draw(rarely(st.sampled_from(["value", "list"])))
    if value_depend or scalar:
        layout = ("ND",) * len(column)
    fills = [
        (Fill(),),
        (Fill(draw(floats), "float32"),),
        tuple(Fill(DTYPES[dtype].number, "int32", dtype) for dtype in sorted(set(column))),
    ]
    follows = st.builds(Follow, st.sampled_from(inputs or [""]), st.sampled_from(["all", "shape"]))
    return Tensor(
        name,
        column,
        layout,
        draw(st.just(layout) | st.none() | format_columns | tuples(formats, min_size=1)),
        draw(rarely(st.sampled_from(["optional", "dynamic", "virtual"]), "required")),
        bin_dtypes=draw(rarely(dtype_columns)),
        bin_formats=draw(rarely(format_columns)),
        value_depend=value_depend,
        depend_scope=draw(st.sampled_from(["all", "tiling"])) if value_depend else "all",
        init_value=draw(rarely(st.sampled_from(fills), ())),
        shape_depends_on_compute=draw(rarely(st.booleans(), False)),
        contiguous=draw(st.sampled_from([None, "auto", "auto", "ignore"])),
        scalar=scalar,
        to=draw(st.sampled_from([None, "int64", *inputs])) if scalar else None,
        follow=draw(rarely(follows)) if inputs else None,
        version=draw(rarely(st.integers(0, 3), 0)),
        comment=draw(rarely(texts, "")),
    )


@st.composite
def ops(draw):
    name = draw(st.sampled_from(["Add", "Conv2DV2", "LSTMCell", "No"]))
    fallback = draw(st.booleans())
    name_lists = st.lists(names, unique=True, max_size=5)
    usual = draw(name_lists), draw(name_lists)
    flag_values = st.dictionaries(
        st.sampled_from([f.key for f in FLAGS]), st.sampled_from(["true", "false"])
    )
    keys = st.sampled_from(["opFile.value", "jitCompile.flag", "coreType.value", "a.b"])
    extras = st.dictionaries(keys, one_line | st.sampled_from(["add", "AiCore", "true", "7"]))
    socs = st.sampled_from(["ascend910b", "ascend950", "ascend310p", "kirinx90"])

    targets = {}
    for soc in draw(st.lists(socs, unique=True, min_size=1)):
        settings = in_force(name, draw(flag_values) | draw(extras), fallback)
        if targets and draw(st.booleans()):
            targets[soc] = replace(next(iter(targets.values())), soc=soc, settings=settings)
            continue
        pools = draw(column_pools())
        sides = draw(rarely(st.tuples(name_lists, name_lists), usual))
        ports = [tuple(draw(tensors(n, pools, sides[0])) for n in side) for side in sides]
        targets[soc] = Target(soc, *ports, settings)

    shapes = tuples(st.integers(0, 9) | st.just("N")).map(ExampleTensor)
    inputs = [tensor.name for target in targets.values() for tensor in target.inputs]
    return Op(
        name,
        targets,
        tuple(draw(attrs(each)) for each in draw(name_lists)),
        fallback=fallback,
        strict_format=draw(st.booleans()),
        launch_on_empty_outputs=draw(st.booleans()),
        hccl_groups=draw(tuples(names, unique=True)),
        hccl_servers=draw(st.dictionaries(socs | st.just("all"), st.sampled_from(HCCL_SERVERS))),
        callbacks=dict.fromkeys(
            draw(st.sets(st.sampled_from([*OP_CALLBACKS, *AICORE_CALLBACKS]))), "ge::F"
        ),
        comments=draw(
            st.dictionaries(st.sampled_from(COMMENT_SECTIONS), tuples(texts, min_size=1))
        ),
        summary=draw(texts),
        reference=draw(st.sampled_from([None, "a.b:c", "golden.py"])),
        example=draw(rarely(st.just(Example({"N": 3}, {n: draw(shapes) for n in inputs[:2]}, {})))),
    )
