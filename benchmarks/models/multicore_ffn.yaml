name: Multicore FFN
description: Two matmuls, each cut into per-core blocks and those into base blocks.
shape: [maxTokens, K1, N1, N2]
tiles:
  sm1: {within: maxTokens, align: 16}
  sn1: {within: N1, align: 16}
  bm1: {within: sm1, align: 16}
  bn1: {within: sn1, align: 16}
  ub_m: {within: bm1, align: 16}
  sm2: {within: maxTokens, align: 16}
  sn2: {within: N2, align: 16}
  bm2: {within: sm2, align: 16}
  bn2: {within: sn2, align: 16}
terms:
  mac1: ceil(K1 / 16) * (bm1 / 16) * (bn1 / 16) * sm1 * sn1 / (bm1 * bn1)
  mac2: ceil(N1 / 16) * (bm2 / 16) * (bn2 / 16) * sm2 * sn2 / (bm2 * bn2)
  load1: K1 * bn1 / 32 * max(1, 256 / bn1) + K1 * bm1 / 32 * max(1, 256 / K1)
  load2: N1 * bn2 / 32 * max(1, 256 / bn2) + N1 * bm2 / 32 * max(1, 256 / N1)
buffers:
  CORENUM: max(ceil(N1 / sn1) * ceil(maxTokens / sm1), ceil(N2 / sn2) * ceil(maxTokens / sm2))
  BTBUF: max(4 * bn1, 4 * bn2)
  L0C: max(4 * bm1 * bn1, 4 * bm2 * bn2)
  UB: 10 * bn1 * ub_m
pipes:
  AIC_MAC: mac1 + mac2
  AIC_MTE2: load1 * sm1 * sn1 / (bm1 * bn1) + load2 * sm2 * sn2 / (bm2 * bn2)
  AIV_MTE2: sm1 * sn1 / 16
  AIV_MTE3: sm1 * sn1 / 32
  AIV_VEC: sm1 * sn1 / 64
