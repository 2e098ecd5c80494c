"""One small file of each kind, with markup and a formula wherever users' text can stand."""

import json
import zipfile
from importlib.resources import files
from itertools import product

import yaml

from tests.ops_app.validation.bench import case_file
from tests.traces_app import tracing

# A page would load the image, a chart would set the rest in bold, and a spreadsheet would compute.
MARKUP = "=<b>x<img src=x onerror=alert(1)>"
STEP = "=<b>onerror<img/src=x>"  # a pattern's step has no space or bracket

DEFINITION = """// {markup}
namespace ops {{
class Marked : public OpDef {{
public:
    explicit Marked(const char* name) : OpDef(name)
    {{
        this->Input("{markup}").ParamType(REQUIRED).DataType({{{dtypes}}});
        this->Output("y").ParamType(REQUIRED).DataType({{{dtypes}}});
        this->Attr("{markup}").AttrType(OPTIONAL).String("{markup}");
        this->AICore().AddConfig("ascend910b");
    }}
}};
OP_ADD(Marked);
}}
"""


def rules(*patterns):
    apis = {MARKUP: [f"{STEP}-silu-mul"], "torch_npu.npu_rms_norm": list(patterns)}
    entry = {"cann_version": "8.0.0", "torch_version": "2.1.0", "unique_id": 1}
    child = {"cann_version": "8.1.RC1", "unique_id": 2, "inherit_unique_id": 1}
    return yaml.safe_dump(
        [
            entry | {"operator_rules": {"aten": {"add": apis}}},
            entry | child | {"operator_rules": {"aten": {"add": {"npu.gelu": ["gelu"]}}}},
        ]
    )


def trace(layers):
    names = f"{STEP} silu mul pow mean rsqrt t {STEP} mm " * layers
    events = tracing.operators(names, args=tracing.stack(f"{MARKUP}.py(7): {MARKUP}"))
    return json.dumps([*events, tracing.event(f"aten::{MARKUP}", 35), *tracing.launch(10, 90, 8)])


def model():
    text = (files("tiling_app") / "starter" / "matmul.yaml").read_text()
    return yaml.safe_dump(yaml.safe_load(text) | {"name": MARKUP, "description": MARKUP})


def measurements():
    rows = (
        f"{size},512,256,{tile},64,64,32,{size * 40 + size * 900 // tile}"
        for size, tile in product((256, 512, 1024, 2048), (32, 64, 128))
    )
    return "\n".join(["M,N,K,base_m,base_n,step_k,base_k,time", *rows])


def write_release(path, *dtypes):
    listed = ", ".join(f"ge::{dtype}" for dtype in dtypes)
    parameter = {"name": MARKUP, "dtype": "float16", "format": "ND", "paramType": "required"}
    installed = {MARKUP: {"input0": parameter, "output0": parameter | {"name": "y"}}}
    home = f"ops/{MARKUP}/marked"
    with zipfile.ZipFile(path, "w") as archive:
        definition = DEFINITION.format(markup=MARKUP, dtypes=listed)
        archive.writestr(f"{home}/op_host/marked_def.cpp", definition)
        archive.writestr(f"{home}/README.md", f"# Marked\n\n{MARKUP}\n")
        archive.writestr("ops/aic-ascend910b-ops-info.json", json.dumps(installed))


def write_files(folder):
    texts = {
        "marked.yaml": rules("pow-mean-rsqrt", "var-div"),
        "newer.yaml": rules("pow-mean-rsqrt", "norm-div"),
        "before.json": trace(6),
        "after.json": trace(3),
        "model.yaml": model(),
        "times.csv": measurements(),
        "cases.csv": case_file("plain", "tail", MARKUP),
        "op_statistic.csv": "OP Type,Total Time(us)\nMarked,700\nRmsNorm,300\n",
        "aic-ascend950-ops-info.ini": "[Installed]\ninput0.name=x\ninput0.dtype=float\n",
        "Custom.ini": "[version]\nSoC_version=Custom\n[AICoreSpec]\nub_size=65536\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    write_release(folder / "old.zip", "DT_FLOAT16", "DT_FLOAT")
    write_release(folder / "new.zip", "DT_FLOAT16", "DT_BF16")
