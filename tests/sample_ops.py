"""Small definitions of each kind, for tests that care about where they lie."""

import json


def spec(name="Add", socs="ascend910b", dtypes="float16"):
    return (
        f"opspec: 1\nop: {name}\nsocs: [{socs}]\ntypes:\n  T: [{dtypes}]\n"
        "inputs:\n  - {name: x, dtype: T}\noutputs:\n  - {name: y, dtype: T}\n"
    )


def cpp(name="Add", soc="ascend910b", dtype="ge::DT_FLOAT16", body=""):
    port = f"DataType({{{dtype}}}).Format({{ge::FORMAT_ND}}).UnknownShapeFormat({{ge::FORMAT_ND}})"
    return f"""#include "register/op_def_registry.h"
namespace ops {{
class {name} : public OpDef {{
public:
    explicit {name}(const char* name) : OpDef(name)
    {{
        this->Input("x").{port};
        this->Output("y").{port};
        this->AICore().AddConfig("{soc}");
        {body}
    }}
}};
OP_ADD({name});
}}
"""


def msopgen(name="Add", tensor=None, attrs=()):
    tensor = tensor or {"type": ["fp16"], "format": ["ND"]}
    op = {
        "op": name,
        "input_desc": [{"name": "x", **tensor}],
        "output_desc": [{"name": "y", **tensor}],
        "attr": list(attrs),
    }
    return json.dumps([op], indent="\t")
