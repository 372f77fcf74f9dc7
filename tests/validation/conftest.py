import json

import pytest


@pytest.fixture
def spec(write):
    """Writes a spec. A repeated dtype gives a note, and a misspelt one an error."""

    def write_spec(name, op="Add", dtypes="[float16, float32]", socs="[ascend950]", before=""):
        text = (
            f"opspec: 1\nop: {op}\nsocs: {socs}\ntypes:\n{before}  T: {dtypes}\n"
            "inputs:\n  - {name: x, dtype: T}\noutputs:\n  - {name: y, dtype: T}\n"
        )
        return write(name, text)

    return write_spec


@pytest.fixture
def definition(write):
    """Writes a C++ definition with one float16 row."""

    def write_definition(name, op="Add", soc="ascend950", head="", tail="", dtype="ge::DT_FLOAT16"):
        text = f"""{head}
namespace ops {{
class {op} : public OpDef {{
public:
    explicit {op}(const char* name) : OpDef(name) {{
        this->Input("x").ParamType(REQUIRED).DataType({{{dtype}}}).Format({{ge::FORMAT_ND}});
        this->Output("y").ParamType(REQUIRED).DataType({{{dtype}}}).Format({{ge::FORMAT_ND}});
        this->AICore().AddConfig("{soc}");{tail}
    }}
}};
OP_ADD({op});
}}
"""
        return write(name, text)

    return write_definition


@pytest.fixture
def rules(opspec):
    """The rule of each finding that `opspec validate` reports."""

    def found(*args):
        result = opspec("validate", "--output-format", "json", *args)
        return [finding["rule"] for finding in json.loads(result.stdout)]

    return found
