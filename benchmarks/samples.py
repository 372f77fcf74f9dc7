"""Made-up specs, with about as many tensors, dtypes and SoCs as real ops have."""

import random
from itertools import islice, product
from pathlib import Path

DTYPES = ("float32", "float16", "bfloat16", "int8", "uint8", "int16", "int32", "int64", "bool")
SOCS = ("ascend950", "ascend910b", "ascend910_93", "ascend310p")
ATTRS = ("int, default: -1", "float, default: 1e-5", "bool", "str, default: mean", "list_int")


def random_spec(number: int, extra_dtype: bool = False) -> str:
    draw = random.Random(number)
    socs = SOCS[: draw.randint(1, 4)]
    dtypes = draw.sample(DTYPES, draw.randint(2, 6)) + ["double"] * extra_dtype
    lines = ["opspec: 1", f"op: Op{number}", f"socs: [{', '.join(socs)}]"]
    lines += ["types:", f"  T: [{', '.join(dtypes)}]"]
    indexed = draw.random() < 0.25
    lines += ["  I: [int32, int64]"] * indexed + ["inputs:"]
    lines += [f"  - {{name: x{i}, dtype: T, contiguous: auto}}" for i in range(draw.randint(1, 6))]
    lines += ["  - {name: indices, dtype: I, optional: true}"] * indexed + ["outputs:"]
    lines += [f"  - {{name: y{i}, dtype: T}}" for i in range(draw.randint(1, 2))]
    if attrs := draw.sample(ATTRS, draw.randint(0, 4)):
        lines += ["attrs:", *(f"  - {{name: a{i}, type: {a}}}" for i, a in enumerate(attrs))]
    lines += ["flags: {dynamic_format: false}"]
    if len(socs) > 2:
        lines += ["overrides:", f"  - socs: [{socs[-1]}]", "    extra: {opFile.value: small}"]
    return "\n".join(lines) + "\n"


def write_specs(folder: Path, count: int, extra_dtype: bool = False) -> Path:
    folder.mkdir(parents=True)
    for number in range(count):
        (folder / f"op{number}.yaml").write_text(random_spec(number, extra_dtype))
    return folder


def write_wide_spec(folder: Path, rows: int, extra_dtype: bool = False) -> Path:
    """One op whose rows follow no pattern."""
    table = list(product(DTYPES, repeat=5))
    random.Random(0).shuffle(table)
    lines = ["opspec: 1", "op: Wide", "socs: [ascend950, ascend910b]", "types:"]
    lines += ["  columns: [A, B, C, D, E]", "  rows:"]
    lines += [f"    - [{', '.join(row)}]" for row in islice(table, rows)]
    lines += [f"    - [{', '.join(['double'] * 5)}]"] * extra_dtype
    lines += ["inputs:", *(f"  - {{name: {v.lower()}, dtype: {v}}}" for v in "ABCD")]
    lines += ["outputs:", "  - {name: e, dtype: E}"]
    folder.mkdir(parents=True)
    (folder / "wide.yaml").write_text("\n".join(lines) + "\n")
    return folder
