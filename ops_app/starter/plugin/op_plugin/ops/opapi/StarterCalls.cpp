// Starter calls of OpAtlas. They are made up: torch_npu has none of them.
namespace op_api {
at::Tensor npu_scaled_softsign(const at::Tensor& x, const c10::optional<at::Tensor>& bias, double scale)
{
    at::Tensor y = at::empty_like(x);
    EXEC_NPU_CMD(aclnnScaledSoftsign, x, bias, scale, y);
    return y;
}

at::Tensor npu_pick_rows(const at::Tensor& table, const at::Tensor& rows, bool wrap_negative)
{
    at::Tensor y = at::empty({rows.size(0), table.size(1)}, table.options());
    EXEC_NPU_CMD(aclnnPickRows, table, rows, wrap_negative, y);
    return y;
}
} // namespace op_api
