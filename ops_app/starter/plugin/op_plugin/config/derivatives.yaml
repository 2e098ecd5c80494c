# Part of the starter calls of OpAtlas.
backward:
  - name: npu_scaled_softsign(Tensor x, Tensor? bias=None, float scale=1.0) -> Tensor
    x: grad * scale / (1 + x.abs()).square()
    bias: grad
