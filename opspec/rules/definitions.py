"""Definitions of any kind."""

from opspec.facts.dtypes import DTYPES
from opspec.facts.formats import FORMATS
from opspec.facts.socs import SOCS
from opspec.findings import Rule

UNKNOWN_DTYPE = Rule(
    "unknown-dtype",
    "error",
    "A name is not a dtype that a table can hold.",
    "A spec spells dtypes as the tables do: "
    + ", ".join(dtype.name for dtype in DTYPES.values() if dtype.in_tables)
    + ".",
    example="- {name: x, dtype: fp16}    # float16",
)

UNKNOWN_FORMAT = Rule(
    "unknown-format",
    "error",
    "A name is not a format that a table can hold.",
    f"A spec spells formats as the tables do: {', '.join(FORMATS)}.",
    example="- {name: x, dtype: T, format: NZ}    # FRACTAL_NZ",
)

UNKNOWN_SOC = Rule(
    "unknown-soc",
    "error",
    "A definition names a SoC that does not exist.",
    "The vendor's tools accept any name and write a table that no device loads. The SoCs are "
    f"{', '.join(SOCS)}. Add a newer one under `extra-socs` in opspec.toml.",
    example='AICore().AddConfig("kirinx9030");    // kirin9030',
)

DUPLICATE_NAME = Rule(
    "duplicate-name",
    "error",
    "Two inputs, outputs, attributes or SoCs have one name.",
    "Callers bind by name. An output may share an input's name: that means it is updated in place.",
    example="inputs: [{name: x, dtype: T}, {name: x, dtype: T}]",
)

INVALID_DEFAULT = Rule(
    "invalid-default",
    "error",
    "An attribute's value is of the wrong type or out of range.",
    "An int is 64 bits wide and a float 32. C++ would convert the value without a word.",
    example="- {name: axis, type: int, default: 1.5}",
)

DUPLICATE_OP = Rule(
    "duplicate-op",
    "error",
    "Two definitions give one op to one SoC.",
    "A table has one section for an op, and the vendor's build keeps one of the two without a "
    "word. Definitions for different SoCs are fine, as are those in `experimental/` or a template.",
    example="math/add/op_host/add_def.cpp and math/add_v2/op_host/add_v2_def.cpp both say\n"
    'OP_ADD(Add) and AddConfig("ascend950").',
)

DUPLICATE_ROW = Rule(
    "duplicate-row",
    "note",
    "Two rows have the same dtype and format for every tensor.",
    "The table is usable, but a repeat is often the trace of a typo in the row that was meant.",
    example="types: {T: [float16, float32, float16]}",
)

UNKNOWN_FORMAT_LENGTH = Rule(
    "unknown-format-length",
    "warning",
    "A tensor's unknown-shape formats are not one for each row.",
    "The vendor writes that list as it is, so the rows past its end have no format for unknown "
    "shapes. It is usually left behind when a dtype is added.",
    example='Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16})\n'
    "    .UnknownShapeFormat({ge::FORMAT_ND})",
)

INVALID_SETTING = Rule(
    "invalid-setting",
    "error",
    "A config key or its value cannot stand in a table.",
    "A key is two words joined by one dot, and must not be one that the table already uses for a "
    "tensor or an attribute. The vendor's JSON step fails on anything else.",
    example='config.ExtendCfgInfo("opFile", "add");    // opFile.value',
)

INVALID_TEXT = Rule(
    "invalid-text",
    "error",
    "A name or a string would break a line of the table.",
    "The ini format has no escapes: a line break in a value starts another key.",
    example='- {name: mode, type: str, default: "two\\nlines"}',
)

INVALID_MSOPGEN = Rule(
    "invalid-msopgen",
    "error",
    "An msopgen JSON prototype cannot be read with certainty.",
    "It is a list of ops, each with `op` and `input_desc` or `output_desc`. A tensor's `type` and "
    "`format` are lists of one length, or of one element.",
    example='{"name": "x", "type": ["fp16", "float", "int8"], "format": ["ND", "ND"]}',
)

SOC_NEEDED = Rule(
    "soc-needed",
    "error",
    "An msopgen JSON prototype is compiled or imported without `--soc`.",
    "Such a file names no SoC: msopgen takes that from its own command line.",
    example="opspec import add_custom.json --soc ascend910b",
)

NOT_CARRIED = Rule(
    "not-carried",
    "warning",
    "`import` met something that a spec cannot say.",
    "The spec gives the same tables as the definition, but keep the C++ for this part.",
    example='this->AICPU().Engine("DNN_VM_AICPU");    // beside an AI Core config',
)

NOT_IMPORTED = Rule(
    "not-imported",
    "error",
    "`import` cannot write a definition's spec.",
    "A different file is in its place, or the spec would not read back as the same op.",
    example="opspec import math/add --force    # replaces math/add/add.yaml",
)
