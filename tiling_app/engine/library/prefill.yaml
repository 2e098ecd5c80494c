name: $name
operator: $operator
description: |-
  $summary
  Each core takes a block of queries of one head, and walks along its keys with an online softmax.
  The cube and the vector units overlap fully, and pass scores through L2. Loads are double-buffered.
  Its memory rates were fitted on Atlas A2, and not checked on other families.
unit: us
shape:
  batch: {default: 1}
  heads: {} # of the queries
  group: {default: 1} # query heads for each key and value head
  q_len: {}
  kv_len: {}
  head_dim: {default: 128}
  bytes: {default: 2, alias: dtype}
chip: [CORENUM, AIVNUM, cube_freq, ddr_rate, l2_rate, l2_write_rate]
coefficients:
$coefficients
  softmax_passes: 7 # assumed: scale, mask, max, subtract, exp, sum, cast
tiles: # a block may exceed the sequence: the kernel masks its tail
  block_q: {parent: q_len, max: 512, align: 16}
  block_kv: {parent: kv_len, max: 1024, align: 16, values: powers of two}
terms:
  tile_count: batch * heads * ceil(q_len / block_q)
  blocks: min(tile_count, CORENUM) # what the kernel is launched with
  rounds: ceil(tile_count / CORENUM) # the query blocks of the busiest core
  key_blocks: ceil(kv_len / block_kv)
  # The key blocks that a query block visits, on average.
  visits: $visits
  steps: rounds * visits
  depth: align(head_dim, 16)
  scores: block_q * block_kv
  vector_rows: block_q / max(1, AIVNUM // CORENUM) # a core's vector units share the block
  macs_per_cycle: if(bytes < 4, 8192, 4096) / bytes # int8 8192, 16-bit 4096, float32 1024
  gm_rate: gm_share * ddr_rate # bytes per cycle, for each core
  cache_rate: l2_share * l2_rate
  read: batch * head_dim * bytes * (heads * q_len + 2 * ceil(heads / group) * kv_len)
  gm_wait: read * max(0, 1 / gm_rate - 1 / cache_rate) / CORENUM
  loaded: bytes * (2 * block_kv * depth + scores) # keys, values and probabilities of one step
  handed_over: 4 * (scores + block_q * depth) # float32 scores and partial output of one step
  queries: rounds * bytes * block_q * depth / cache_rate
  softmax: softmax_passes * (issue + vector_rows * block_kv / 64)
  rescale: 2 * (issue + vector_rows * depth / 64) # of the output so far
buffers:
  L0A: 2 * 32 * block_q # in slices 32 bytes deep
  L0B: 2 * 32 * max(block_kv, depth)
  L0C: 4 * block_q * max(block_kv, depth)
  L1: bytes * block_q * depth + 2 * loaded
  UB: vector_rows * ((2 * 4 + bytes) * block_kv + 2 * 4 * depth + 3 * 32) # with max, sum and scale
pipes:
  AIC_MTE2: launch + (gm_wait + queries + steps * (3 * copy_setup + loaded / cache_rate)) / cube_freq
  AIC_MAC: launch + steps * 2 * (issue + scores * depth / macs_per_cycle) / cube_freq
  AIC_FIXPIPE: launch + steps * (2 * copy_setup + handed_over / (l2_share * l2_write_rate)) / cube_freq
  AIV_MTE2: launch + steps * (2 * copy_setup + handed_over / cache_rate) / cube_freq
  AIV_VEC: launch + steps * (softmax + rescale) / cube_freq
