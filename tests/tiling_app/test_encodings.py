import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.engine.att.test_read_att import source
from tests.tiling_app.small_models import COPY
from tiling_app.commands.options import load_model
from tiling_app.engine.reading import read_model
from tiling_app.models import ModelVersion

CUBE = "info.objects[PipeType::AIC_MAC] = m * tile;"


# In GBK, the second byte of 乗 is a backslash, which must not hide the next line.
@pytest.mark.parametrize("comment", ["// 切分模型", "/* 切分 */", "// 乗"])
def test_cpp_may_have_a_gbk_comment(imported, tmp_path, comment):
    path = tmp_path / "model.cpp"
    path.write_text(source(f"{comment}\n{CUBE}"), encoding="gbk")
    assert load_model(path, "") == read_model(source(CUBE), str(path))
    assert imported(path)["models"] == 1
    assert set(ModelVersion.objects.get().model.pipes) == {"AIC_MAC", "AIV_VEC"}


def test_yaml_must_be_utf_8(tmp_path):
    path = tmp_path / "model.yaml"
    path.write_text(f"# From a ModelInfo\n# 切分\n{COPY}", encoding="gbk")
    with pytest.raises(InputError, match="is not UTF-8") as error:
        load_model(path, "")
    assert error.value.problems[0].line == 2
