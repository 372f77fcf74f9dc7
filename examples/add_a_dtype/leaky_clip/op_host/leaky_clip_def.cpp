#include "register/op_def_registry.h"

namespace ops {
static const std::vector<ge::DataType> kValueTypes = {ge::DT_FLOAT16, ge::DT_FLOAT};

class LeakyClip : public OpDef {
public:
    explicit LeakyClip(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType(kValueTypes)
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        // The limit is compared in float32, whatever x is.
        this->Input("limit")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType(kValueTypes)
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("slope").AttrType(OPTIONAL).Float(0.01f);

        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(LeakyClip);
} // namespace ops
