name: fused_stencil
description: Several steps of a 3-D stencil per load, at the price of a wider halo. Rates are made up.
shape: [X, Y, Z, T, cores]
tiles:
  x: {within: X, max: "min(X, 512)", align: 8}
  y: {within: Y, max: "min(Y, 96)"}
  z: {within: Z, max: "min(Z, 96)"}
  fused: {within: T, max: 8}
terms:
  loaded: (x + 2 * fused) * (y + 2 * fused) * (z + 2 * fused)
  mean: (x + fused - 1) * (y + fused - 1) * (z + fused - 1)
  visits: ceil(T / fused) * ceil(ceil(X / x) * ceil(Y / y) * ceil(Z / z) / cores)
buffers:
  UB: 4 * loaded + 4 * x * y * z
pipes:
  MTE: visits * (500 + (loaded + x * y * z) / 6 + 2 * (y + 2 * fused) * (z + 2 * fused))
  VEC: visits * fused * (60 + 7 * mean / 64)
