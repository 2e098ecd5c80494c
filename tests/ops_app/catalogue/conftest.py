import shutil

import pytest

from tests.ops_app.catalogue.checkout import STARTER_FOLDER
from tests.ops_app.catalogue.trees import repository, source, write

NO_BF16_ON_950 = """OpAICoreConfig narrow;
narrow.Input("x").DataType({DT_FLOAT16}).Format({FORMAT_ND});
narrow.Output("y").DataType({DT_FLOAT16}).Format({FORMAT_ND});
AICore().AddConfig("ascend950", narrow);
Attr("to").AttrType(OPTIONAL).Int(DT_FLOAT8_E4M3FN);"""
README = "# About it\n\n| Product | Supported |\n|-|-|\n| Atlas A3 | √ |\n| Ascend 310B | × |\n"


@pytest.fixture
def old_tree(tmp_path):
    root = repository(
        tmp_path / "old" / "ops",
        rms_norm=source("RmsNorm", "FLOAT16 BF16", "ascend910b", NO_BF16_ON_950),
        gelu=source("Gelu", "FLOAT FLOAT", "ascend910b"),
    )
    return write(root, {"math/rms_norm/README.md": README})


@pytest.fixture
def new_tree(tmp_path):
    return repository(tmp_path / "new" / "ops", gelu=source("Gelu", "FLOAT INT8", "ascend910b"))


@pytest.fixture
def two_releases(imported, old_tree, new_tree):
    """The default one, imported first, is "8.0"."""
    imported(old_tree, release="8.0")
    imported(new_tree, release="9.0")


@pytest.fixture
def checkout(tmp_path):
    """A copy of the starter set, which has all three layers."""
    return shutil.copytree(STARTER_FOLDER, tmp_path / "kit")
