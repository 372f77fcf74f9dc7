import json

import pytest


@pytest.fixture
def spec(write):
    """Writes a spec, with some keys replaced."""

    def write_spec(name, **keys):
        keys = {
            "opspec": 1,
            "op": "Add",
            "socs": "[ascend910b, ascend950]",
            "types": "{T: [float16, float32]}",
            "tensor_defaults": "{dtype: T}",
            "inputs": "[{name: x}, {name: bias, optional: true}]",
            "outputs": "[{name: y}]",
            "attrs": "[{name: axis, type: int}, {name: eps, type: float, default: 1e-6}]",
            **keys,
        }
        return write(name, "".join(f"{key}: {value}\n" for key, value in keys.items()))

    return write_spec


@pytest.fixture
def definition(write):
    """Writes the same op in C++."""

    def write_definition(name, head="", dtypes="{ge::DT_FLOAT16, ge::DT_FLOAT}"):
        lists = f"DataType({dtypes}).Format({{ge::FORMAT_ND, ge::FORMAT_ND}})"
        text = f"""{head}
namespace ops {{
class Add : public OpDef {{
public:
    explicit Add(const char* name) : OpDef(name) {{
        this->Input("x").ParamType(REQUIRED).{lists};
        this->Input("bias").ParamType(OPTIONAL).{lists};
        this->Output("y").ParamType(REQUIRED).{lists};
        this->Attr("axis").Int();
        this->Attr("eps").AttrType(OPTIONAL).Float(0.000001f);
        this->AICore().AddConfig("ascend950").AddConfig("ascend910b");
    }}
}};
OP_ADD(Add);
}}
"""
        return write(name, text)

    return write_definition


@pytest.fixture
def changes(opspec):
    """The findings of `opspec diff`, whose exit status must agree with them."""

    def run(*args):
        result = opspec("diff", "--output-format", "json", *args)
        findings = json.loads(result.stdout)
        assert result.exit_code == any(finding["severity"] == "error" for finding in findings)
        return findings

    return run


@pytest.fixture
def rules(changes):
    return lambda *args: sorted({finding["rule"] for finding in changes(*args)})
