import numpy as np
import pytest

from opspec.cases.manifest import MANIFEST, CaseInput, CaseOutput, Manifest, manifest_text
from opspec.tensors.dtypes import dtype_name, numpy_dtype


@pytest.fixture
def values():
    """Makes a tensor with values from 1 to 2, different at each call."""
    random = np.random.default_rng(0)
    return lambda dtype="float16", shape=(5, 21): random.uniform(1, 2, shape).astype(
        numpy_dtype(dtype)
    )


@pytest.fixture
def case(write):
    """Writes a case folder with these goldens and inputs."""

    def write_case(folder, goldens, inputs=None, tolerance=None):
        def entries(tensors, place):
            for name, array in tensors.items():
                file = f"{name.replace('[', '_').rstrip(']')}.bin"
                write(f"{folder}/{place}/{file}", array.tobytes())
                yield (
                    name,
                    f"{place}/{file}",
                    f"output/{file}",
                    dtype_name(array.dtype),
                    array.shape,
                )

        manifest = Manifest(
            *(folder, "Op", "ascend950", 0, {}),
            tuple(CaseInput(n, f, d, s) for n, f, _, d, s in entries(inputs or {}, "input")),
            tuple(CaseOutput(*entry, tolerance=tolerance) for entry in entries(goldens, "golden")),
        )
        return write(f"{folder}/{MANIFEST}", manifest_text(manifest)).parent

    return write_case
