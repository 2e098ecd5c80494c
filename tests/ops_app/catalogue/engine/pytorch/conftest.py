import msgspec
import pytest

from ops_app.catalogue.engine.pytorch.layer import Layer
from ops_app.catalogue.engine.pytorch.reading import read_checkout
from ops_app.catalogue.engine.pytorch.values import Checkout
from tests.ops_app.catalogue.engine.pytorch.checkouts import PLUGIN, TORCH_NPU, write


@pytest.fixture(scope="session")
def checkouts(tmp_path_factory):
    """As they come back from storage."""
    read = (read_checkout(write(tmp_path_factory.mktemp("npu"), f)) for f in (PLUGIN, TORCH_NPU))
    return [msgspec.msgpack.decode(msgspec.msgpack.encode(each), type=Checkout) for each in read]


@pytest.fixture(scope="session")
def layer(checkouts):
    return Layer(checkouts)
