name: Matmul
description: >-
  C = A × B in float16, with double buffering. An example with made-up rates:
  calibrate it before you trust its costs.
shape: [M, N, K]
constants:
  element: 2 # bytes of A, B and C
  accumulator: 4
coefficients: # cycles
  load_per_byte: 0.016
  load_setup: 180
  move_per_byte: 0.004
  cube_setup: 12
  store_per_byte: 0.012
tiles:
  base_m: {parent: M, max: 1024, align: 16} # may exceed M: the kernel masks its tail
  base_n: {within: N, align: 16}
  step_k: {within: K, align: 16}
  base_k: {divides: step_k, align: 16}
terms:
  blocks: ceil(M / base_m) * ceil(N / base_n)
  loads: blocks * ceil(K / step_k)
  multiplies: loads * step_k / base_k
buffers:
  L0A: 2 * element * base_m * base_k
  L0B: 2 * element * base_k * base_n
  L0C: accumulator * base_m * base_n
  L1: 2 * element * step_k * (base_m + base_n)
pipes:
  AIC_MTE2: loads * (load_setup + load_per_byte * element * step_k * (base_m + base_n))
  AIC_MTE1: multiplies * move_per_byte * element * base_k * (base_m + base_n)
  AIC_MAC: multiplies * (cube_setup + base_m * base_n * base_k / 4096)
  AIC_FIXPIPE: blocks * store_per_byte * element * base_m * base_n
