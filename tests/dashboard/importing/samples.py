"""One small file of each kind, by the kind's key in a report."""

from tests.ops_app.catalogue.trees import source
from tests.tiling_app.stored import COPY

RULES = """\
- cann_version: 8.0.0
  torch_version: [2.1.0]
  unique_id: 1
  operator_rules:
    aten:
      add:
        torch_npu.npu_linear: ["t-mm-add"]
"""
SUITE = """\
testcase_name,op_name,input_shapes,input_dtypes,output_dtypes
small,rms_norm,"((2,8),(8,))","('float32','float32')","('float32','float32')"
"""
FILES = {
    "rules": ("rules.yaml", RULES),
    "operators": ("gelu.cpp", source("Gelu")),
    "models": ("copy.yaml", COPY),
    "chips": ("platform.ini", "[version]\nSoC_version=Ascend950\n[AICoreSpec]\nub_size=4096\n"),
    "suites": ("cases.csv", SUITE),
}
ONE_OF_EACH = dict(FILES.values())


def counts(report):
    return {kind: report[kind] for kind in FILES if report[kind]}
