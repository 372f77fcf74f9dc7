"""What `opspec.run` takes and refuses, before any reference sees it."""

import tracemalloc

import ml_dtypes
import numpy as np
import pytest

import opspec
from opspec import OpspecError

X, SCALE = np.arange(6, dtype=np.float32).reshape(2, 3), np.float32([1, 2, 3])
ARG_MAX = """
types: {T: [float16, float32], I: [int32, int64]}
inputs: [{name: x, dtype: T}]
outputs: [{name: y, dtype: I}]
"""
ARG_MAX_CODE = "def own(x, *, output_dtypes):\n    return x.argmax().astype(output_dtypes[0])\n"


def scale(attrs=None, soc="ascend950", **inputs):
    return opspec.run("Scale", soc=soc, inputs={"x": X, "scale": SCALE} | inputs, attrs=attrs)["y"]


@pytest.mark.parametrize("soc", ["ascend950", "Ascend950PR_9599", "A5", "ascend910_95"])
def test_a_soc_goes_by_any_of_its_names(soc):
    assert scale(soc=soc).tolist() == [[0, 2, 6], [3, 8, 15]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"soc": "ascend910b"}, "not defined for ascend910b\nhelp: it runs on ascend950"),
        ({"soc": "Ascend910B"}, "the chip Ascend910B"),
        ({"scale": None}, "needs the input `scale`"),
        ({"bais": SCALE}, "no input `bais`\nhelp: did you mean `bias`"),
        ({"bais": None}, "no input `bais`"),
        ({"x": X.astype(float)}, "`x` is double, but .* takes float16, float32 or bfloat16 there"),
        ({"bias": SCALE.astype("f2")}, "`bias` is float16, .* takes float32 there when `x` is"),
        ({"x": X.astype("f2"), "bias": SCALE}, "`x` is float16, .* takes float32 there"),
        ({"x": X.astype(object)}, "`x` is object"),
        ({"x": "text"}, "not a tensor"),
        ({"x": [[1, 2], [3]]}, "not a tensor"),
        ({"attrs": {"axes": 1}}, "no attribute `axes`"),
        ({"attrs": {"axis": 1.5}}, "`axis` has the type int, so it cannot be `1.5`"),
        ({"attrs": {"axis": True}}, "cannot be `True`"),
        ({"attrs": {"axis": 2**64}}, "at most 64 bits"),
        ({"attrs": {"scale_from_blob": "no"}}, "true or false"),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    scale()  # so that the quick way is open too
    with pytest.raises(OpspecError, match=message):
        scale(**call)


def test_given_inputs_borrow_nothing_from_the_example():
    with pytest.raises(OpspecError, match="needs the attributes `count`, `seed` and `offset`"):
        opspec.run("SimThreadExponential", "ascend950", {"self": X})
    with pytest.raises(OpspecError, match="needs the inputs `x` and `scale`"):
        opspec.run("Scale", "ascend950", {})


def test_a_refusal_names_the_soc_that_would_take_the_call(own_op):
    specs = own_op(
        "socs: [ascend310p, ascend950]\ntypes: {T: [float16, bfloat16]}\n"
        "inputs: [{name: x, dtype: T}]\noutputs: [{name: y, dtype: T}]\n"
        "overrides: [{socs: [ascend310p], types: {T: [float16]}}]\n"
    )
    with pytest.raises(OpspecError, match="takes float16 there\nhelp: ascend950 would take"):
        opspec.run("Own", "ascend310p", {"x": np.ones(1, ml_dtypes.bfloat16)}, specs=specs)


def test_any_layout_gives_the_same_result_and_no_input_changes():
    unaligned = np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1).reshape(2, 3)
    for x in (np.asfortranarray(X), X.repeat(2, 1)[:, ::2], X.astype(">f4"), unaligned):
        was_writeable = x.flags.writeable
        y = scale(x=x)
        assert (y.dtype, y.tolist()) == (np.float32, scale().tolist())
        assert (x.tolist(), x.flags.writeable) == (X.tolist(), was_writeable)


def test_numbers_take_their_dtype_from_the_rows():
    assert scale(x=X.astype("f2"), scale=[1, 2, 3]).dtype == np.float16
    assert scale(x=X.tolist(), scale=[1, 2, 3]).dtype == np.float32
    with pytest.raises(OpspecError, match="float16, which cannot hold `70000"):
        scale(x=X.astype("f2"), scale=[1, 2, 70000])


def test_a_choice_of_outputs_is_the_callers(own_op):
    specs = own_op(ARG_MAX, ARG_MAX_CODE)
    for inputs in ({"x": X}, None):
        for choice in ({"y": "int64"}, [np.int64], {"y": "int32"}):
            y = opspec.run("Own", "ascend950", inputs, specs=specs, output_dtypes=choice)["y"]
            assert y.dtype == ("int32" if choice == {"y": "int32"} else "int64")
        with pytest.raises(OpspecError, match="`y` of Own can be int32 or int64"):
            opspec.run("Own", "ascend950", inputs, specs=specs)
    with pytest.raises(OpspecError, match=r"output `y` is int8, but .* takes int32 or int64"):
        opspec.run("Own", "ascend950", {"x": X}, specs=specs, output_dtypes={"y": "int8"})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("dtype: int4", "is int4"),
        ("dtype: float16, format: FRACTAL_NZ", "has the format FRACTAL_NZ"),
    ],
)
def test_what_we_cannot_hold_is_refused_by_name(own_op, fields, message):
    specs = own_op(f"inputs: [{{name: x, {fields}}}]\noutputs: [{{name: y, dtype: int8}}]\n")
    with pytest.raises(OpspecError, match=f"input `x` {message}, which opspec cannot hold"):
        opspec.run("Own", "ascend950", specs=specs)


def test_attributes_arrive_as_plain_values_of_their_type(own_op):
    specs = own_op(
        "inputs: [{name: x, dtype: float32}]\noutputs: [{name: y, dtype: float32}]\nattrs:\n"
        "- {name: f, type: float}\n- {name: dst_type, type: int}\n- {name: b, type: bool}\n"
        "- {name: pads, type: list_list_int, default: [[1], [2, 3]]}\n- {name: k, type: list_int}\n"
    )
    seen = {}
    given = {"f": 0.1, "dst_type": "int8", "b": np.True_, "k": np.array([4, 5])}
    opspec.run(
        "Own", "A5", {"x": X}, given, specs=specs, reference=lambda x, **a: seen.update(a) or x
    )
    expected = {
        "f": float(np.float32(0.1)),
        "dst_type": 2,
        "b": True,
        "pads": [[1], [2, 3]],
        "k": [4, 5],
    }
    assert repr(seen) == repr(expected)


def test_a_large_call_copies_neither_inputs_nor_outputs(own_op):
    specs = own_op(
        "inputs: [{name: x, dtype: float16}]\noutputs: [{name: y, dtype: float16}]",
        "def own(x):\n    return (-x).reshape(-1)",
    )
    opspec.run("Own", "ascend950", specs=specs)
    tracemalloc.start()
    y = opspec.run("Own", "ascend950", specs=specs, shape=(2048, 2048))["y"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.2 * y.nbytes
