"""Small files in the form of ATK, the vendor's test kit for aclnn APIs."""

import json


def tensor(name=None, shape=(2, 3), dtype="fp32", values=(-5, 5), kind="tensor"):
    return {"name": name, "type": kind, "dtype": dtype, "shape": shape, "range_values": values}


def value(name, dtype, values, kind="attr"):
    return tensor(name, None, dtype, values, kind)


def atk_file(*calls, api="Add", name="torch.add", api_type="function", acc="default"):
    """Each call is a list of inputs."""
    common = {"name": name, "aclnn_name": api, "api_type": api_type, "standard": {"acc": acc}}
    cases = [{"id": number, **common, "inputs": inputs} for number, inputs in enumerate(calls)]
    return json.dumps(cases, indent=1)
