name: $name
operator: $operator
description: |-
  $summary
  Each vector core takes blocks of rows in turn, and computes in float32. Input and output are double-buffered.
  A row that is longer than block_columns is read twice: for its statistics, and for the result.
  Its memory rates were fitted on Atlas A2, and not checked on other families.
unit: us
shape:
  rows: {}
  columns: {}
  bytes: {default: 2, alias: dtype}
chip: [CORENUM, AIVNUM, cube_freq, ddr_rate, l2_rate, l2_write_rate]
constants:
  weights: $weights
  reductions: $reductions
coefficients:
$coefficients
  passes: $passes
tiles: # a block may exceed the tensor: the kernel masks its tail
  block_rows: {parent: rows, max: 256}
  block_columns: {parent: columns, max: 16384, align: 32}
terms:
  vector_cores: max(CORENUM, AIVNUM)
  tile_count: ceil(rows / block_rows)
  blocks: min(tile_count, vector_cores) # what the kernel is launched with
  chunks: ceil(columns / block_columns)
  steps: ceil(tile_count / vector_cores) * chunks # of the busiest core
  reads: if(chunks > 1, 2, 1)
  tile: block_rows * block_columns
  # Bytes per cycle, for each vector core. The chip's rates are for each AI core.
  gm_rate: gm_share * ddr_rate * CORENUM / vector_cores
  cache_rate: l2_share * l2_rate * CORENUM / vector_cores
  store_rate: l2_share * l2_write_rate * CORENUM / vector_cores
  # The input comes from global memory, and the output goes back there.
  gm_wait: rows * columns * bytes * max(0, 2 / gm_rate - 1 / cache_rate) / vector_cores
  load: copy_setup + bytes * tile / cache_rate
  store: copy_setup + bytes * tile / store_rate
  compute: passes * (issue + tile / 64) + reductions * block_rows * issue
buffers:
  # Two inputs and two outputs, two float32 copies to work on, the weights, and each row's statistics.
  UB: (4 * bytes + 2 * 4) * tile + 4 * weights * block_columns + 32 * reductions * block_rows
pipes: # each also waits for the other two, on the first tile or the last
  AIV_MTE2: launch + (gm_wait + steps * reads * load + compute + store) / cube_freq
  AIV_VEC: launch + (load + steps * compute + store) / cube_freq
  AIV_MTE3: launch + (load + compute + steps * store) / cube_freq
