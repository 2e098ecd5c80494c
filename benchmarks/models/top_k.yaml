name: top_k
description: Sorted runs, merged in passes of a chosen fan-in. Rates are made up.
shape: [rows, n, k, cores]
tiles:
  run: {within: n, max: "min(n, 16384)", align: 32}
  ways: {max: 15}
  split: {max: cores}
  batch: {max: 16}
terms:
  runs: ceil(ceil(n / split) / run)
  passes: ceil(log(runs * split) / log(ways + 1))
  groups: ceil(ceil(rows / batch) * split / cores)
  sort: batch * runs * run * log(run, 2) ^ 2 / 256
  merge: passes * (400 + batch * min(k, run) * runs * sqrt(ways + 1) / 16)
buffers:
  UB: batch * (8 * run + 8 * (ways + 1) * min(k, run))
pipes:
  VEC: groups * (90 * runs + sort + merge) + 250 * (split - 1)
  MTE2: groups * (runs * (300 + batch * run / 8) + passes * batch * k)
