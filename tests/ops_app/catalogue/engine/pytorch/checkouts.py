"""Small checkouts in the layout of op-plugin and of torch_npu."""

FUNCTIONS = """\
all_version: [v2.1, v2.9, v2.10]
official:
  - func: mul.Tensor(Tensor self, Tensor other) -> Tensor
    op_api: all_version
  - func: mul.Scalar(Tensor self, Scalar other) -> Tensor
    op_api: all_version
  - func: tanh(Tensor self) -> Tensor
    op_api: [v2.9, newest]
    acl_op: all_version
    gen_opapi:
      structured_inherit: tanh.out
      out:
        dtype: 'isIntegralType(self.scalar_type(), true) ? at::kFloat : self.scalar_type()'
  - func: tanh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      exec: aclnnTanh
  - func: matmul(Tensor self, Tensor other) -> Tensor
    op_api: all_version
  - func: cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
    op_api: all_version
custom:
  - func: npu_blend(Tensor x, Tensor? bias=None) -> Tensor
    op_api: v2.1, v2.10
"""
OP_API = """\
namespace op_api {
static void launch(const at::Tensor& a, const at::Tensor& b, at::Tensor& result) {
    if (b.dim() == 0 && !torch_npu::utils::is_npu(b)) {
        EXEC_NPU_CMD(aclnnMuls, a, b.item(), result);
        return;
    }
    EXEC_NPU_CMD(aclnnMul, a, b, result);
}
at::Tensor mul(const at::Tensor& left, const at::Tensor& right) {
    auto dtype = at::native::result_type(left, right);
    at::Tensor product = npu_preparation::apply_tensor(left.sizes(), left.options().dtype(dtype));
    launch(left, right, product);
    return product;
}
at::Tensor mul(const at::Tensor& left, const at::Scalar& right) {
    at::Tensor product = npu_preparation::apply_tensor(left);
    EXEC_NPU_CMD(aclnnMuls, left, right, product);
    return product;
}
at::Tensor matmul(const at::Tensor& self, const at::Tensor& other) {
    at::Tensor y = at::empty_like(self);
    if (is_nd_nz_format(self, other)) {
        EXEC_NPU_CMD(aclnnMatmulWeightNz, self, other, y);
    } else if (undefined_helper(self)) {
        EXEC_NPU_CMD(aclnnMatmul, self, other, y);
    } else {
        EXEC_NPU_CMD(aclnnMatmul, self, other, y);
    }
    return y;
}
static bool fits(at::ScalarType type) { return type != at::kDouble; }
at::Tensor cumsum(const at::Tensor& self, int64_t dim, c10::optional<at::ScalarType> dtype) {
    if (!fits(self.scalar_type())) {
        return at::cumsum(self.cpu(), dim).to(self.device());
    }
    at::Tensor wide = self.scalar_type() == at::kBool ? self.to(at::kLong) : self;
    at::Tensor y = at::empty_like(wide);
#if VERSION_BETWEEN(V2R10, VERSION_NEWEST)
    EXEC_NPU_CMD(aclnnCumsumV2, wide, dim, y);
#else
    EXEC_NPU_CMD(aclnnCumsum, wide, dim, y);
#endif
    return y;
}
at::Tensor npu_blend(const at::Tensor& x, const c10::optional<at::Tensor>& bias) {
    TORCH_CHECK(x.scalar_type() == at::kHalf || GetSocVersion() >= SocVersion::Ascend910B1,
                "x must be float16");
    if (undefined_helper(x)) {
        EXEC_NPU_CMD(aclnnBlendFast, bias, x);
    } else {
        EXEC_NPU_CMD(aclnnBlend, bias, x);
    }
    return x;
}
}
"""
PLUGIN = {
    "op_plugin/config/op_plugin_functions.yaml": FUNCTIONS,
    "op_plugin/ops/opapi/Ops.cpp": OP_API,
    "op_plugin/ops/aclops/Tanh.cpp": """\
at::Tensor tanh(const at::Tensor& self) {
    OpCommand cmd;
    cmd.Name("Tanh").Input(self).Run();
    return self;
}
""",
    "op_plugin/config/derivatives.yaml": """\
backward:
- name: npu_blend(Tensor x, Tensor? bias=None) -> Tensor
  x: npu_blend_backward(grad)
  bias: non_differentiable
  version: [v2.9, newest]
""",
    "op_plugin/config/deprecated.yaml": "deprecated:\n- name: npu_blend\n  replace: torch.lerp",
    "docs/zh/custom_APIs/scrap_API.md": (
        "<table>\n<tr><td><a>torch_npu.npu_old</a></td>\n<td>请改用torch.permute接口。</td></tr>"
    ),
}
TORCH_NPU = {
    "torch_npu/csrc/aten/npu_native_functions.yaml": (
        "supported:\n  - view\n  - _to_copy\n  - func: copy_\n    op_api: True\n"
    ),
    "torch_npu/csrc/aten/Copy.cpp": """\
at::Tensor& NPUNativeOpApiFunctions::copy_(at::Tensor& self, const at::Tensor& src, bool wait) {
    EXEC_NPU_CMD(aclnnInplaceCopy, self, src);
    return self;
}
at::Tensor NPUNativeFunctions::_to_copy(const at::Tensor& self, optional<ScalarType> dtype,
    optional<Layout> layout, optional<Device> device, optional<bool> pin, bool wait,
    optional<MemoryFormat> format) {
    auto copy = at::empty(self.sizes(), self.options().merge_in(TensorOptions().dtype(dtype)));
    return copy.copy_(self);
}
""",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
