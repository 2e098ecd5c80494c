"""Costs as the commands print them."""


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value:,.7g}"


def excess(cost: float, best: float) -> str:
    return f"{(cost - best) / abs(best):+.2%}" if best else f"{cost:+g}"
