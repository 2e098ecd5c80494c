name: $name
operator: $operator
description: |-
  $summary
  Each core takes one split of one key and value head, for all the query heads that share it.
  Every sequence has kv_len tokens, read once from global memory. Loads are double-buffered.
  Its memory rates were fitted on Atlas A2, and not checked on other families.
unit: us
shape:
  batch: {default: 1}
  heads: {} # of the queries
  group: {default: 1} # query heads for each key and value head
  kv_len: {}
  head_dim: {default: 128}
  bytes: {default: 2, alias: dtype}
chip: [CORENUM, AIVNUM, cube_freq, ddr_rate, l2_rate]
coefficients:
$coefficients
  softmax_passes: 7 # assumed: scale, mask, max, subtract, exp, sum, cast
tiles:
  splits: {parent: kv_len, max: 64} # parts of a sequence, whose results are merged at the end
  block_kv: {parent: splits, max: 1024, align: 16, values: powers of two}
  block_heads: {parent: heads, values: [16, 32, 64, 128]} # query heads that take one pass over the keys
terms:
  kv_heads: ceil(heads / group)
  tile_count: batch * kv_heads * ceil(group / block_heads) * splits
  blocks: min(tile_count, CORENUM) # what the kernel is launched with
  rounds: ceil(tile_count / CORENUM) # the splits of the busiest core
  steps: rounds * ceil(ceil(kv_len / splits) / block_kv)
  depth: align(head_dim, 16)
  vector_rows: ceil(min(group, block_heads) / max(1, AIVNUM // CORENUM))
  macs_per_cycle: if(bytes < 4, 8192, 4096) / bytes # int8 8192, 16-bit 4096, float32 1024
  gm_rate: gm_share * ddr_rate # bytes per cycle, for each core
  cache_rate: l2_share * l2_rate
  read: 2 * batch * kv_heads * kv_len * head_dim * bytes
  gm_wait: read * max(0, 1 / gm_rate - 1 / cache_rate) / CORENUM
  loaded: bytes * block_kv * (2 * depth + block_heads) # keys, values and probabilities of one step
  # Each further split writes a float32 output, which the merge reads again.
  merge: (splits - 1) * ceil(batch * heads / CORENUM) * 2 * 4 * depth / cache_rate
  softmax: softmax_passes * (issue + vector_rows * block_kv / 64)
  rescale: 2 * (issue + vector_rows * depth / 64) # of the output so far
  multiply: issue + block_heads * block_kv * depth / macs_per_cycle
buffers:
  L0A: 2 * 32 * block_heads # in slices 32 bytes deep
  L0B: 2 * 32 * max(block_kv, depth)
  L0C: 4 * block_heads * max(block_kv, depth)
  L1: bytes * block_heads * depth + 2 * loaded
  UB: vector_rows * ((2 * 4 + bytes) * block_kv + 2 * 4 * depth + 3 * 32) # with max, sum and scale
pipes:
  AIC_MTE2: launch + (merge + gm_wait + steps * (3 * copy_setup + loaded / cache_rate)) / cube_freq
  AIC_MAC: launch + (merge + steps * 2 * multiply) / cube_freq
  AIV_VEC: launch + (merge + steps * (softmax + rescale)) / cube_freq
