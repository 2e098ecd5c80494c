# A small example, so that the pages have something to show. The versions under which these
# APIs are filed are illustrative: import the vendor's timeline_fusion_ops.yaml for real advice.
- cann_version: 7.0.0
  torch_version: [2.1.0]
  unique_id: 10
  operator_rules:
    aten:
      add:
        torch_npu.npu_rms_norm: ["pow-mean-add-rsqrt-mul"]
        torch_npu.npu_linear: ["t-mm-add"]
        torch_npu.npu_gelu: ["mul-erf-add-mul-mul"]
    Optimizer:
      add:
        torch_npu.optim.NpuFusedAdamW: ["AdamW.step"]

- cann_version: 8.0.RC1
  torch_version: [2.1.0, 2.3.1]
  unique_id: 11
  inherit_unique_id: 10
  operator_rules:
    aten:
      add:
        torch_npu.npu_swiglu: ["(chunk|split)-silu-mul"]
        torch_npu.npu_fusion_attention: ["(matmul|bmm)-(div|mul){0,1}-(add){0,1}-softmax-(matmul|bmm)"]
      overwrite:
        torch_npu.npu_rms_norm: ["(to){0,1}-pow-mean-add-rsqrt-(mul|to){1,3}"]

- cann_version: 8.0.0
  torch_version: [2.1.0, 2.3.1]
  unique_id: 12
  inherit_unique_id: 11
  operator_rules:
    aten:
      add:
        torch_npu.npu_rotary_mul: ["mul-(slice){2,2}-neg-cat-mul-add"]
      exclude: [torch_npu.npu_linear]

- cann_version: 8.1.RC1
  torch_version: [2.1.0, 2.5.1]
  unique_id: 13
  inherit_unique_id: 12
  operator_rules:
    aten:
      add:
        torch_npu.npu_add_rms_norm: ["add-(to){0,1}-pow-mean-add-rsqrt-mul"]
        torch_npu.npu_moe_gating_top_k_softmax: ["softmax-topk"]
