name: $name
operator: $operator
description: |-
  $summary
  Each cube core takes whole tiles of C in turn; K is not split. L1, L0A and L0B are double-buffered.
  A and B come from global memory, and from L2 when they are read again. Layouts cost nothing.
  Its memory rates were fitted on Atlas A2, and not checked on other families.
unit: us
shape:
$axes
  bytes: {default: $bytes, alias: dtype} # of an element of A and B
chip: [CORENUM, L2, cube_freq, ddr_rate, l2_rate, l2_write_rate, l1_to_l0_a_rate, l1_to_l0_b_rate]
coefficients:
$coefficients
tiles: # a tile may exceed the matrix: the kernel masks its tail
  base_m: {parent: M, max: 512, align: 16} # a tile of C is base_m × base_n
  base_n: {parent: N, max: 512, align: 16}
  step_k: {parent: K, max: 1024, align: 32, values: powers of two} # the depth of one copy into L1
  base_k: {divides: step_k, align: 16, values: powers of two} # the depth of one cube instruction
terms:
  matrices: $matrices
  rows: $rows # of each matrix, padded to the cube's 16
  out_bytes: max(bytes, 2)
  tile_count: matrices * ceil(rows / base_m) * ceil(N / base_n)
  blocks: min(tile_count, CORENUM) # what the kernel is launched with
  rounds: ceil(tile_count / CORENUM) # the tiles of the busiest core
  copies: rounds * ceil(K / step_k)
  multiplies: rounds * ceil(K / base_k)
  macs_per_cycle: if(bytes < 4, 8192, 4096) / bytes # int8 8192, 16-bit 4096, float32 1024
  gm_rate: gm_share * ddr_rate # bytes per cycle, for each core
  cache_rate: l2_share * l2_rate
  a_size: rows * K * bytes
  b_size: K * N * bytes
  c_size: matrices * rows * N * out_bytes
  # Half of L2 holds a part of the smaller operand, while the larger one streams past it.
  smaller: min(a_size, b_size)
  read: matrices * (smaller + max(a_size, b_size) * ceil(2 * smaller / L2))
  written: min(c_size, max(0, read + c_size - L2)) # the rest of C stays in L2
  gm_wait: max(0, (read + written) / gm_rate - read / cache_rate) / CORENUM
  edge: bytes * (base_m + base_n) # bytes of A and B for each step along K
  first_copy: step_k * edge / cache_rate # nothing overlaps it
  to_l0: bytes * base_k * (base_m / l1_to_l0_a_rate + base_n / l1_to_l0_b_rate)
  multiply: base_m * base_n * base_k / macs_per_cycle
  store: out_bytes * base_m * base_n / (l2_share * l2_write_rate)
buffers:
  L0A: 2 * bytes * base_m * base_k
  L0B: 2 * bytes * base_k * base_n
  L0C: 4 * base_m * base_n
  L1: 2 * step_k * edge
constraints:
  - bytes * base_k >= 32
pipes:
  AIC_MTE2: launch + (gm_wait + copies * 2 * copy_setup + rounds * K * edge / cache_rate) / cube_freq
  AIC_MTE1: launch + multiplies * (issue + to_l0) / cube_freq
  AIC_MAC: launch + (first_copy + multiplies * (issue + multiply)) / cube_freq
  AIC_FIXPIPE: launch + rounds * (copy_setup + store) / cube_freq
