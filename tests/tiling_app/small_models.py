"""Models that several engine tests share."""

from pathlib import Path

from tiling_app.engine.yaml_reader import read_yaml

ROOT = Path(__file__).resolve().parents[2]
STARTER = ROOT / "tiling_app" / "starter" / "matmul.yaml"
MULTICORE = ROOT / "benchmarks" / "models" / "multicore_ffn.yaml"

COPY = """\
name: Copy
shape: [rows, columns]
coefficients:
  setup: 100
tiles:
  block: {within: rows, align: 8}
  slice: {divides: block, align: 4}
terms:
  blocks: ceil(rows / block)
buffers:
  L1: 2 * block * columns
  UB: 4 * slice * columns
pipes:
  MTE2: blocks * (setup + block * columns / 32)
  VEC: blocks * block / slice * (10 + slice * columns / 64)
"""
COPY_SHAPE = {"rows": 100, "columns": 32}
COPY_LIMITS = {"L1": 4096, "UB": 2048}


def model_of(source):
    text = source if isinstance(source, str) else source.read_text(encoding="utf-8")
    return read_yaml(text, "model.yaml")
