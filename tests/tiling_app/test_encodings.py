import pytest

from tests.tiling_app.engine.att.test_read_att import source
from tests.tiling_app.small_models import COPY
from tiling_app.commands.options import load_model
from tiling_app.engine.reading import read_models
from tiling_app.models import ModelVersion

CUBE = "info.objects[PipeType::AIC_MAC] = m * tile;"


# In GBK, the second byte of 乗 is a backslash, which must not hide the next line.
@pytest.mark.parametrize("comment", ["// 切分模型", "/* 切分 */", "// 乗"])
def test_cpp_may_have_a_gbk_comment(imported, tmp_path, comment):
    path = tmp_path / "model.cpp"
    path.write_text(source(f"{comment}\n{CUBE}"), encoding="gbk")
    assert load_model(path, "") == read_models(source(CUBE), str(path)).models[0]
    assert imported(path)["models"] == 1
    assert set(ModelVersion.objects.get().model.pipes) == {"AIC_MAC", "AIV_VEC"}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", f"description: 切分模型\n{COPY}"), ("a.cpp", source())]
)
def test_a_model_in_a_folder_may_be_in_any_common_encoding(
    imported, tmp_path, encoding, name, text
):
    (tmp_path / name).write_text(text, encoding=encoding)
    assert imported(tmp_path)["models"] == 1
    assert ModelVersion.objects.get().model == read_models(text, name).models[0]
