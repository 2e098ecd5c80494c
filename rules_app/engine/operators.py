"""The rules whose fused API an operator implements."""

import re
from typing import NamedTuple

from dashboard.names import normalise, operator_key_of_api
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Rule


class OperatorRule(NamedTuple):
    rule: Rule  # as it is in the latest version that has it
    since: str  # the first CANN version that has it


def implements(operator: str, api: str) -> bool:
    """RmsNorm, and a later form of it such as RmsNormV2, implement torch_npu.npu_rms_norm."""
    name = operator_key_of_api(api)
    return name in (normalise(operator), re.sub(r"v\d+$", "", normalise(operator)))


def rules_for_operator(book: Rulebook, operator: str) -> list[OperatorRule]:
    apis = {c.api for entry in book.entries for c in entry.changes if implements(operator, c.api)}
    found: dict[str, OperatorRule] = {}
    for pair, claimants in book.claims.items():
        for rules in book.resolved[claimants[-1]].values():
            for api in sorted(apis & rules.keys()):
                found[api] = OperatorRule(
                    rules[api], found[api].since if api in found else pair.cann
                )
    return list(found.values())
