name: Matmul
description: >-
  C = A × B in float16, on every cube core, with double buffering. A short example to learn from,
  at the chip's peak rates: the built-in matmul estimates times better.
unit: cycles
shape: [M, N, K]
chip: [CORENUM, ddr_rate, l2_rate, l2_write_rate, l1_to_l0_b_rate] # rates are bytes per cycle
constants:
  element: 2 # bytes of A, B and C
  accumulator: 4
coefficients: # assumed, in cycles
  load_setup: 128
  cube_setup: 16
tiles:
  base_m: {parent: M, max: 1024, align: 16} # may exceed M: the kernel masks its tail
  base_n: {within: N, align: 16}
  step_k: {within: K, align: 16}
  base_k: {divides: step_k, align: 16}
terms:
  tile_count: ceil(M / base_m) * ceil(N / base_n)
  blocks: min(tile_count, CORENUM) # what the kernel is launched with
  rounds: ceil(tile_count / CORENUM) # the tiles of the busiest core
  loads: rounds * ceil(K / step_k)
  multiplies: loads * step_k / base_k
  # The first read of A and B comes from global memory, which is slower than L2.
  gm_wait: element * K * (align(M, 16) + N) * max(0, 1 / ddr_rate - 1 / l2_rate) / CORENUM
buffers:
  L0A: 2 * element * base_m * base_k
  L0B: 2 * element * base_k * base_n
  L0C: accumulator * base_m * base_n
  L1: 2 * element * step_k * (base_m + base_n)
pipes:
  AIC_MTE2: gm_wait + loads * (load_setup + element * step_k * (base_m + base_n) / l2_rate)
  AIC_MTE1: multiplies * element * base_k * (base_m + base_n) / l1_to_l0_b_rate
  AIC_MAC: multiplies * (cube_setup + base_m * base_n * base_k / 4096)
  AIC_FIXPIPE: rounds * element * base_m * base_n / l2_write_rate
