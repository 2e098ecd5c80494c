// Part of a starter API of OpAtlas.
#include "opdev/op_executor.h"

namespace l0op {
const aclTensor* ScaledSoftsign(const aclTensor* x, const aclTensor* bias, double scale, aclOpExecutor* executor);
}
