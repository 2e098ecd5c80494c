"""Small rule files, and short ways to write entries."""

from rules_app.engine.rules import Change, Entry

RULES = """\
- cann_version: 7.0.0
  torch_version: [2.1.0, 2.9]
  unique_id: 0
  operator_rules:
    aten:
      add:
        npu.rms_norm: ["(pow){0,1}-mean-rsqrt", "square-mean-rsqrt"]
        npu.gelu: gelu
    Optimizer:
      add:
        npu.FusedAdam: [Adam.step]

- cann_version: 8.0.RC1
  torch_version: [2.1.0, 2.10]
  unique_id: 1
  inherit_unique_id: 0
  operator_rules:
    aten:
      add:
        npu.swiglu: ["(chunk|slice)-silu-mul"]
      overwrite:
        npu.rms_norm: [pow-mean-rsqrt]

- cann_version: 8.0.0
  torch_version: 2.1.0
  unique_id: 2
  inherit_unique_id: 1
  operator_rules:
    aten:
      exclude: [npu.gelu]
"""

# 8.0.RC1 and 8.0.0 share an id, and two entries claim 8.1.RC1.
FLAWED = """\
- {cann_version: 8.0.RC1, torch_version: 2.1.0, unique_id: 3, operator_rules: {aten: {add: {a: x}}}}
- {cann_version: 8.0.0, torch_version: 2.1.0, unique_id: 3, operator_rules: {aten: {add: {b: y}}}}
- {cann_version: 8.1.RC1, torch_version: 2.1.0, unique_id: 4, inherit_unique_id: 3}
- cann_version: 8.1.RC1
  torch_version: 2.1.0
  unique_id: 5
  inherit_unique_id: 4
  operator_rules: {aten: {add: {c: z}}}
"""


def entry(unique_id, cann, parent=None, **apis):
    """`entry(1, "8.0.0", 0, swiglu="silu-mul mul-silu", gelu=None)`, where None excludes."""
    changes = tuple(
        Change("aten", "add", api, tuple(patterns.split()))
        if patterns
        else Change("aten", "exclude", api)
        for api, patterns in apis.items()
    )
    return Entry(unique_id, (cann,), ("2.1.0",), parent, changes=changes)


def patterns_for(book, cann, torch="2.1.0"):
    return {rule.api: list(rule.patterns) for rule in book.in_effect(cann, torch).rules}
