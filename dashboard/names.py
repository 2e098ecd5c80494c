def squash(name: str) -> str:
    """Makes swiglu_group_quant and SwigluGroupQuant one name."""
    return "".join(filter(str.isalnum, name.casefold()))
