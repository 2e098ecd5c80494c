name: pipeline
description: Stages, micro-batches and recomputed layers of a training step. Rates are made up.
shape: [layers, batch, devices, hidden]
tiles:
  stages: {within: layers, max: 32}
  shards: {max: 8}
  micro: {within: batch, max: 64}
  chunks: {max: 8}
  recomputed: {max: 32}
terms:
  replicas: max(devices // (stages * shards), 1)
  depth: ceil(layers / (stages * chunks)) * chunks
  steps: ceil(batch / (replicas * micro))
  layer: (micro + 2) * hidden * hidden / 4096 / shards + micro * hidden * (shards - 1) / shards / 3
  busy: (3 * depth + recomputed - 1) * layer
constraints:
  - stages * shards <= devices
  - recomputed - 1 <= depth
buffers:
  L2: depth * hidden * hidden / shards + stages * micro * hidden * (64 * (depth - recomputed + 1) + 4 * depth) / shards
pipes:
  COMPUTE: (steps + (stages - 1) / chunks) * busy + depth * hidden * hidden / shards / 900 * (replicas - 1) / replicas
  LINK: steps * chunks * (3000 + micro * hidden * 2) * min(stages - 1, 1)
