// A starter API of OpAtlas. It is made up, and says nothing of what CANN supports.
#include "scaled_softsign.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "opdev/platform.h"

using namespace op;

static const std::initializer_list<DataType> EVERYWHERE = {DataType::DT_FLOAT16, DataType::DT_FLOAT};
static const std::initializer_list<DataType> FROM_910B = {
    DataType::DT_FLOAT16, DataType::DT_FLOAT, DataType::DT_BF16, DataType::DT_DOUBLE};

static bool HasValidDtypes(const aclTensor* x, const aclTensor* bias, const aclTensor* out)
{
    const auto chip = GetCurrentPlatformInfo().GetSocVersion();
    const bool isNewer = chip == SocVersion::ASCEND910B || chip == SocVersion::ASCEND910_93;
    const auto& taken = isNewer ? FROM_910B : EVERYWHERE;
    OP_CHECK_DTYPE_NOT_SUPPORT(x, taken, return false);
    OP_CHECK_DTYPE_NOT_SAME(x, out, return false);
    if (bias != nullptr) {
        OP_CHECK_DTYPE_NOT_SAME(x, bias, return false);
    }
    return true;
}

aclnnStatus aclnnScaledSoftsignGetWorkspaceSize(const aclTensor* x, const aclTensor* bias, double scale,
    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    CHECK_RET(HasValidDtypes(x, bias, out), ACLNN_ERR_PARAM_INVALID);
    auto own = CREATE_EXECUTOR();
    if (x->GetDataType() == DataType::DT_BF16) { // the kernel has no bfloat16
        x = l0op::Cast(x, DataType::DT_FLOAT, own.get());
        bias = bias == nullptr ? nullptr : l0op::Cast(bias, DataType::DT_FLOAT, own.get());
    }
    auto y = l0op::ScaledSoftsign(x, bias, scale, own.get());
    CHECK_RET(y != nullptr, ACLNN_ERR_INNER_NULLPTR);
    l0op::ViewCopy(l0op::Cast(y, out->GetDataType(), own.get()), out, own.get());
    *workspaceSize = own->GetWorkspaceSize();
    own.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}
