"""What CANN's checking macros mean for dtypes, as C++ that is read before each file."""

# Each tests only shapes or sizes, which a caller is assumed to get right.
_SHAPE_CHECKS = """BROADCAST BROADCAST_WITH_SHAPE BROADCAST_AND_INFER_SHAPE SHAPE_NOT_EQUAL
    SHAPE_AND_SCALAR_EQUAL SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE WRONG_DIMENSION MAX_DIM MIN_DIM
    TENSORLIST_SIZE_EQUAL COMM_INPUT INFERSHAPE ADD_TO_LAUNCHER_LIST_AICORE NO_RETURN"""

# OP_LOGE_FOR_TENSOR is not CANN's. It carries the name that the device's message gives the tensor.
PRELUDE = """
#define ACLNN_API
#define __has_include(header) 0
#define CHECK_RET(ok, result) do { if (!(ok)) { OP_LOGE(); return result; } } while (0)
#define CHECK_COND(ok, result, ...) CHECK_RET(ok, result)
#define CHECK_RET_CODE(call, ...) CHECK_RET((call) == 0, 1)
#define OP_CHECK(ok, log, leave) do { if (!(ok)) { log; leave; } } while (0)
#define OP_CHECK_NOTNULL(pointer) CHECK_RET(pointer, 1)
#define OP_CHECK_NULL(pointer, leave) if (!(pointer)) { OP_LOGE(); leave; }
#define OP_CHECK_DTYPE_NOT_SUPPORT(t, list, leave) \\
    do { if (!CheckType(t->GetDataType(), list)) { OP_LOGE_FOR_TENSOR(#t); leave; } } while (0)
#define OP_CHECK_DTYPE_NOT_MATCH(t, dtype, leave) \\
    OP_CHECK(t->GetDataType() == (dtype), OP_LOGE_FOR_TENSOR(#t), leave)
#define OP_CHECK_DTYPE_NOT_SAME(a, b, leave) \\
    OP_CHECK(a->GetDataType() == b->GetDataType(), OP_LOGE(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave) \\
    OP_CHECK(CanCast(from, to), OP_LOGE(), leave)
""" + "".join(f"#define OP_CHECK_{name}(...)\n" for name in _SHAPE_CHECKS.split())
