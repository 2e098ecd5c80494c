# Starter calls of OpAtlas. They are made up: torch_npu has none of them.
all_version: [v2.7, v2.8]
custom:
  - func: npu_scaled_softsign(Tensor x, Tensor? bias=None, float scale=1.0) -> Tensor
    op_api: all_version
  - func: npu_pick_rows(Tensor table, Tensor rows, bool wrap_negative=True) -> Tensor
    op_api: all_version
