name: transpose
description: Padding against bank conflicts, and bursts that end part-full. Rates are made up.
shape: [R, C, cores]
tiles:
  r: {within: R, max: "min(R, 256)"}
  c: {within: C, max: "min(C, 512)", align: 4}
  pad: {max: 16}
  db: {max: 2}
terms:
  waves: ceil(ceil(R / r) * ceil(C / c) / cores)
  conflicts: 1 + 3 * (1 - min((c + pad - 1) % 8, 1))
  read: waves * (150 + r * (6 + ceil(c / 64) * 2) + (C % c) / 8)
  write: waves * (150 + c * (6 + ceil(r / 64) * 2) + (R % r) / 8)
  shuffle: waves * (40 + align(r, 16) * align(c, 16) / 128 * conflicts)
buffers:
  UB: db * 4 * r * (c + pad - 1)
pipes:
  MTE2: read + (2 - db) * (shuffle + write)
  MTE3: write
  VEC: shuffle
