def squash(name: str) -> str:
    """Makes swiglu_group_quant and SwigluGroupQuant one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def operator_key_of_api(api: str) -> str:
    """torch_npu.npu_rms_norm is taken to be RmsNorm: no source says which operator it calls."""
    return squash(api.rpartition(".")[2]).removeprefix("npu")
