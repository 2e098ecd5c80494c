// A starter operator of OpAtlas: y[i] = table[rows[i]].
#include "register/op_def_registry.h"

namespace ops {
// Every dtype of the table, with each dtype of the row numbers.
static OpAICoreConfig ForTablesOf(const char* chip, const std::vector<ge::DataType>& dtypes)
{
    std::vector<ge::DataType> table;
    std::vector<ge::DataType> rows;
    for (ge::DataType index : {ge::DT_INT32, ge::DT_INT64}) {
        for (ge::DataType dtype : dtypes) {
            table.push_back(dtype);
            rows.push_back(index);
        }
    }
    const std::vector<ge::Format> formats(table.size(), ge::FORMAT_ND);

    OpAICoreConfig config(chip);
    config.Input("table").DataType(table).Format(formats);
    config.Input("rows").DataType(rows).Format(formats);
    config.Output("y").DataType(table).Format(formats);
    return config;
}

class PickRows : public OpDef {
public:
    explicit PickRows(const char* name) : OpDef(name)
    {
        this->Input("table").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        this->Input("rows").ParamType(REQUIRED).DataType({ge::DT_INT32});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        this->Attr("wrap_negative").AttrType(OPTIONAL).Bool(true);

        this->AICore().AddConfig("ascend910b", ForTablesOf("ascend910b",
            {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16, ge::DT_DOUBLE, ge::DT_INT8, ge::DT_INT32}));
        this->AICore().AddConfig("ascend950", ForTablesOf("ascend950",
            {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16, ge::DT_FLOAT8_E4M3FN, ge::DT_INT8, ge::DT_INT32}));
    }
};

OP_ADD(PickRows);
} // namespace ops
