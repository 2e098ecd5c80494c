name: $name
description: |-
  $summary
  Each vector core takes blocks of elements in turn, and computes in float32. Every tensor is double-buffered.
  All are in global memory. Count a tensor twice if its dtype is twice as wide, and a broadcast one not at all.
  Its memory rates were fitted on Atlas A2, and not checked on other families.
unit: us
shape:
  elements: {}
  inputs: {default: 2} # tensors that are read
  outputs: {default: 1}
  passes: {default: 1} # vector instructions for each element
  bytes: {default: 2, alias: dtype}
chip: [CORENUM, AIVNUM, cube_freq, ddr_rate, l2_rate, l2_write_rate]
coefficients:
$coefficients
tiles:
  block_size: {parent: elements, max: 65536, align: 32} # the kernel masks its tail
terms:
  vector_cores: max(CORENUM, AIVNUM)
  tile_count: ceil(elements / block_size)
  blocks: min(tile_count, vector_cores) # what the kernel is launched with
  steps: ceil(tile_count / vector_cores) # of the busiest core
  # Bytes per cycle, for each vector core. The chip's rates are for each AI core.
  gm_rate: gm_share * ddr_rate * CORENUM / vector_cores
  cache_rate: l2_share * l2_rate * CORENUM / vector_cores
  store_rate: l2_share * l2_write_rate * CORENUM / vector_cores
  size: align(elements, 32) * bytes
  gm_wait: size * max(0, (inputs + outputs) / gm_rate - inputs / cache_rate) / vector_cores
  load: inputs * (copy_setup + bytes * block_size / cache_rate)
  store: outputs * (copy_setup + bytes * block_size / store_rate)
  compute: passes * (issue + block_size / 64)
buffers:
  UB: (2 * (inputs + outputs) * bytes + 4 * inputs) * block_size # with a float32 copy of each input
pipes: # each also waits for the other two, on the first block or the last
  AIV_MTE2: launch + (gm_wait + steps * load + compute + store) / cube_freq
  AIV_VEC: launch + (load + steps * compute + store) / cube_freq
  AIV_MTE3: launch + (load + compute + steps * store) / cube_freq
