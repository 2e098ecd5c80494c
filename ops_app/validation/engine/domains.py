"""Ranges for generated inputs, on which an operator's goldens are finite."""

import re

from ops_app.validation.engine.formats import format_named

Range = tuple[float, float]

SIGNED: Range = (-2, 2)
POSITIVE: Range = (1, 3)
FRACTION: Range = (0.1, 0.9)
MODERATE = 8  # exp(8) is still finite in float16

# By the words of an operator's name, such as " foreach log 2 ".
OPERATORS = (
    (re.compile(r" (a ?cos|a ?sin|a ?tanh|erfinv|ndtri|logit|lamb|adam apply) "), FRACTION),
    (re.compile(r" (binary cross entropy|bce loss|focal loss) "), FRACTION),
    (re.compile(r" (log|xlogy|xlog|kl div) (?!softmax|sigmoid|add exp|sum)"), POSITIVE),
    (re.compile(r" (r?sqrt|a ?cosh|pows?|power|[dl]i?gamma|polygamma|igammac?|zeta) "), POSITIVE),
    (re.compile(r" (reciprocal|inv|divs?|xdivy|addcdiv|f?mod|remainder) "), POSITIVE),
)
# By the name of an input: a variance, an optimiser's sum of squares, a divisor or a decay.
INPUTS = (
    (re.compile(r"beta_?\d(_power)?|rho|decay|momentum|lr|keep_prob|eps(ilon)?"), FRACTION),
    (re.compile(r".*(variance|_var|_sq)|v|vhat|ms|accum(_update)?|steps?|counts?"), POSITIVE),
)


def finite_range(
    operator: str, parameter: str, dtype: str, sample: tuple[float | None, ...] = ()
) -> tuple[float, float] | None:
    """None keeps the range of the `sample`, an imported case, whose integers may be indices."""
    is_float = format_named(dtype).kind in ("float", "complex")
    words = " ".join(["", *re.findall(r"[A-Z][a-z]*|[a-z]+|\d+", operator), ""]).lower()
    by_operator = (domain for pattern, domain in OPERATORS if pattern.search(words))
    by_input = (domain for pattern, domain in INPUTS if pattern.fullmatch(parameter.lower()))
    domain = next(by_operator, None) or next(by_input, None)
    low, high = (*sample, None, None)[:2]
    if low is None or high is None:
        return domain if domain and (is_float or domain is POSITIVE) else SIGNED
    if not is_float:
        return None
    if domain and not (domain is POSITIVE and 0 < low <= high <= MODERATE):
        return domain
    if -MODERATE <= low <= high <= MODERATE and (low or high):
        return low, high
    return POSITIVE if low >= 0 else SIGNED
