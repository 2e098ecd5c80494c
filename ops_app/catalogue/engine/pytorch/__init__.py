"""The PyTorch layer: what torch_npu does with a call, read from op-plugin and Ascend/pytorch."""
