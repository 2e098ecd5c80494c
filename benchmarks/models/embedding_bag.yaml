name: embedding_bag
description: A cache of hot rows competes with prefetching for UB. Rates are made up.
shape: [bags, per_bag, width, table]
tiles:
  hot: {within: table, max: 2048, align: 8}
  columns: {within: width, align: 8}
  group: {within: bags, max: 48}
  ahead: {max: 12}
terms:
  misses: 1 - (hot / table) ^ 0.25
  sweeps: ceil(width / columns)
  groups: ceil(ceil(bags / 48) / group)
  latency: 700 * 0.7 ^ ahead + 20
buffers:
  UB: 2 * columns * (hot + ahead * per_bag) + 4 * group * (columns + per_bag)
pipes:
  MTE2: sweeps * (hot * columns / 32 + groups * (200 + group * per_bag * misses * (latency + columns / 16)))
  VEC: sweeps * groups * (100 + group * per_bag * (12 + ahead + align(columns, 64) / 64))
