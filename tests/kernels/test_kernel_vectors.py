"""The test vectors, straight into the kernels."""

import inspect
import json
import pkgutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file

from opspec.errors import OpspecError

pytestmark = pytest.mark.filterwarnings("error")

SPECS = sorted((Path(__file__).parents[2] / "specs").glob("*.yaml"))
# A SoC, a dtype or a missing attribute is refused before any kernel is called.
REFUSED_EARLIER = {
    "refuse_soc_310p",
    "refuse_soc_910b",
    "refuse_int32",
    "refuse_int64_indices",
    "refuse_lr_dtype",
    "refuse_mixed_dtypes",
    "refuse_missing_attr",
}


@pytest.fixture(params=SPECS, ids=lambda path: path.stem)
def calls(request, shared):
    """Each case of one op, with its kernel, inputs, attributes and expected outputs."""
    spec = yaml.safe_load(request.param.read_text())
    kernel = pkgutil.resolve_name(spec["reference"])
    defaults = {attr["name"]: attr["default"] for attr in spec["attrs"] if "default" in attr}
    folder = shared / "vectors" / spec["op"]
    found = []
    for case in json.loads((folder / "cases.json").read_text()):
        tensors = load_file(folder / case["file"])
        for tensor in tensors.values():
            tensor.flags.writeable = False
        inputs = [tensors.get(f"in.{tensor['name']}") for tensor in spec["inputs"]]
        outputs = [tensors.get(f"out.{tensor['name']}") for tensor in spec["outputs"]]
        attrs = defaults | case["attrs"]
        if "soc" in inspect.signature(kernel).parameters:
            attrs["soc"] = case["soc"]
        found.append((case, kernel, inputs, attrs, outputs))
    return found


def test_accepted_cases_give_the_expected_outputs(calls):
    accepted = [call for call in calls if "refuse" not in call[0]]
    assert accepted
    for case, kernel, inputs, attrs, outputs in accepted:
        for got, want in zip(kernel(*inputs, **attrs), outputs, strict=True):
            assert (got.shape, got.dtype) == (want.shape, want.dtype), case["id"]
            assert got.flags.writeable
            assert not any(np.may_share_memory(got, given) for given in inputs)
            np.testing.assert_allclose(
                got.astype("f8"), want.astype("f8"), case["rtol"], case["atol"], err_msg=case["id"]
            )


def test_refused_cases_are_refused_with_help(calls):
    refused = [c for c in calls if "refuse" in c[0] and c[0]["id"] not in REFUSED_EARLIER]
    assert refused
    for case, kernel, inputs, attrs, _ in refused:
        with pytest.raises(OpspecError, match="`") as refusal:
            kernel(*inputs, **attrs)
        assert refusal.value.help, case["id"]


def test_numba_gives_the_same_bits(calls, in_both_executors):
    for case, kernel, inputs, attrs, _ in calls:
        if "refuse" not in case:
            in_both_executors(kernel, *inputs, **attrs)
