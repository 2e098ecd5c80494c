// Part of a starter API of OpAtlas: the kernel's wrapper, which picks the core.
#include "scaled_softsign.h"

namespace l0op {
const aclTensor* ScaledSoftsign(const aclTensor* x, const aclTensor* bias, double scale, aclOpExecutor* executor)
{
    auto y = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
    if (x->GetDataType() == op::DataType::DT_DOUBLE) {
        ADD_TO_LAUNCHER_LIST_AICPU(ScaledSoftsign, OP_ATTR_NAMES({"scale"}), OP_INPUT(x, bias), OP_OUTPUT(y), OP_ATTR(scale));
    } else {
        ADD_TO_LAUNCHER_LIST_AICORE(ScaledSoftsign, OP_INPUT(x, bias), OP_OUTPUT(y), OP_ATTR(scale));
    }
    return y;
}
} // namespace l0op
