// A starter operator of OpAtlas. It is an example, and says nothing of what CANN supports.
#include "register/op_def_registry.h"

namespace ops {
class RmsNorm : public OpDef {
public:
    explicit RmsNorm(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> floats = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
        this->Input("x").ParamType(REQUIRED).DataType(floats);
        this->Input("gamma").ParamType(REQUIRED).DataType(floats);
        this->Output("y").ParamType(REQUIRED).DataType(floats);
        this->Output("rstd").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT});
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6);

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend950");

        // This chip has no bfloat16.
        OpAICoreConfig inference("ascend310p");
        inference.Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        inference.Input("gamma").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        inference.Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        inference.Output("rstd").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->AICore().AddConfig("ascend310p", inference);
    }
};

OP_ADD(RmsNorm);
} // namespace ops
