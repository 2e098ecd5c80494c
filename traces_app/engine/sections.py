"""The kinds of host event that a trace keeps. A rule file has a section for each."""

OPERATOR_SECTION = "aten"  # PyTorch's operators: they nest, and make up a step
OPTIMIZER_SECTION = "Optimizer"

# Each section, and the prefix of its events' names.
SECTIONS = {OPERATOR_SECTION: "aten::", OPTIMIZER_SECTION: "Optimizer.step#", "Dequeue": "Dequeue@"}
