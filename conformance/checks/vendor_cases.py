"""The five kernels on the shapes and attributes of the vendor's own test cases."""

import json
import re
import runpy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

import opspec
from conformance import Outcome, Places
from opspec.cases.case import CaseResult
from opspec.cases.ttk import ttk_cases
from opspec.errors import OpspecError
from opspec.facts.dtypes import dtype_named
from opspec.model import snake_case
from opspec.runner.api import runner_for

SCALE = "ops-math/math/scale/tests/st/aclnnScale/atk_aclnnScale.json"
ADD_LORA = "ops-math/math/add_lora/tests/st/aclnnAddLora/atk_aclnnAddLora.json"
AMP = "ops-math/math/amp_update_scale/tests/ut/op_kernel/test_amp_update_scale.cpp"
EXPONENTIAL = "ops-math/random/sim_thread_exponential/tests/st/arch35"
ADAM_W = "ops-nn/optim/apply_adam_w/tests"

API_NAMES = {"input": "y", "weight_a": "weightA", "weight_b": "weightB"}

Case = tuple[str, dict[str, Any], dict[str, Any]]  # name, inputs, attributes


def atk_cases(path: Path, rng: np.random.Generator) -> Iterator[Case]:
    for case in json.loads(path.read_text()):
        inputs, attrs = {}, {}
        for argument in case["inputs"]:
            name, values = argument["name"], argument["range_values"]
            if argument["type"] != "tensor":
                attrs[snake_case(name)] = values
                continue
            low, high = np.array(values, float).clip(-(10**4), 10**4)
            dtype = np.dtype(dtype_named(argument["dtype"]))
            draw = partial(rng.integers, endpoint=True) if dtype.kind == "i" else rng.uniform
            inputs[API_NAMES.get(name, name)] = draw(low, high, argument["shape"]).astype(dtype)
        yield f"case {case['id']}", inputs, attrs


def ttk_file(op: str, folder: Path, wanted: str, seed: int) -> Iterator[Case]:
    runner = runner_for(op, "ascend950")
    for case in ttk_cases(str(folder / f"ttk_kernel_{snake_case(op)}_st.csv"), runner.rows, {}):
        if wanted not in case.name:
            continue
        if isinstance(case, CaseResult):
            raise OpspecError(f"{case.name} cannot be read: {case.error}")
        call = runner.made_call(case.drafts[0], case.row, seed, case.name)
        yield case.name, call.inputs, call.attrs


def amp_unit_tests(path: Path) -> Iterator[Case]:
    """Their inputs only: one expects a tracker that the vendor's own kernel does not give."""
    dtypes = {"float": np.float32, "half": np.float16, "bfloat16_t": ml_dtypes.bfloat16}
    for test in path.read_text().split("TEST_F(")[1:]:
        stores = re.findall(r"<(\w+)\*>\((\w+)\) = (?:static_cast<\w+>\()?([\d.e]+)", test)
        inputs = {
            snake_case(name): np.array([float(value)]).astype(dtypes.get(ctype, np.int32))
            for ctype, name, value in stores
        }
        setters = re.findall(r"set_(\w+)\(([\d.]+)", test)
        attrs = {snake_case(name): json.loads(value) for name, value in setters}
        yield re.split(r"\W+", test)[1], inputs, attrs


def outcome(claim: str, cases: list[Case], fault: Callable[..., str | None]) -> Outcome:
    faults = [f"{name}: {found}" for name, *call in cases if (found := fault(*call))]
    figure = f"{len(cases) - len(faults)} of {len(cases)}"
    return Outcome(claim, figure, bool(cases) and not faults, tuple(faults[:20]))


def refusal(op: str, soc: str, inputs: dict[str, Any], attrs: dict[str, Any]) -> str | None:
    try:
        opspec.run(op, soc, inputs, attrs)
    except OpspecError as error:
        return error.message
    return None


def disagreement(golden: Callable[..., Any], inputs: dict[str, Any], attrs: dict[str, Any]) -> str:
    """golden.py orders its arithmetic otherwise, so a rounding may differ."""
    with np.errstate(all="ignore"):
        wanted = golden(*inputs.values(), **attrs)
    outputs = opspec.run("ApplyAdamW", "ascend950", inputs, attrs)
    for (name, got), want in zip(outputs.items(), wanted, strict=True):
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return f"`{name}` has another shape or dtype"
        rtol = max(float(ml_dtypes.finfo(got.dtype).eps), 2e-6)
        close = np.isclose(got.astype(float), want.astype(float), rtol, 1e-6, equal_nan=True)
        if not close.all():
            return f"`{name}` differs in {np.count_nonzero(~close)} of {close.size} elements"
    return ""


def check(places: Places) -> Iterator[Outcome]:
    root, seed = places.checkouts, places.seed
    rng = np.random.default_rng(seed)
    # The other rows of ApplyAdamW's file are a fuzzer's.
    adam_w = list(ttk_file("ApplyAdamW", root / ADAM_W / "st/arch35", "amsgrad", seed))
    exponential = ttk_file("SimThreadExponential", root / EXPONENTIAL, "", seed)
    for op, soc, cases in (
        ("AddLora", "ascend910b", atk_cases(root / ADD_LORA, rng)),
        ("AmpUpdateScale", "ascend950", amp_unit_tests(root / AMP)),
        ("ApplyAdamW", "ascend950", adam_w),
        ("Scale", "ascend950", atk_cases(root / SCALE, rng)),
        ("SimThreadExponential", "ascend950", exponential),
    ):
        yield outcome(f"the vendor's cases that {op} takes", list(cases), partial(refusal, op, soc))
    golden = runpy.run_path(str(root / ADAM_W / "assets/golden.py"))["apply_adam_w_golden"]
    claim = "cases where ApplyAdamW agrees with the vendor's golden.py"
    yield outcome(claim, adam_w, partial(disagreement, golden))
