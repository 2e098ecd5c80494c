"""The starter set as a checkout to edit."""

from pathlib import Path

import ops_app

STARTER_FOLDER = Path(ops_app.__file__).parent / "starter"
API = "activation/scaled_softsign/op_api/aclnn_scaled_softsign.cpp"
WRAPPER = "activation/scaled_softsign/op_api/scaled_softsign.cpp"
DOC = "activation/scaled_softsign/docs/aclnnScaledSoftsign.md"
CALLS = "plugin/op_plugin/ops/opapi/StarterCalls.cpp"
FUNCTIONS = "plugin/op_plugin/config/op_plugin_functions.yaml"
WITHOUT_FLOAT64 = API, ", DataType::DT_DOUBLE}", "}"


def edit(root, file, old, new):
    text = (root / file).read_text()
    assert old in text
    (root / file).write_text(text.replace(old, new))
    return root
