from tests.support.servers import Installation

HEAVY = {"numba", "numpy", "plotly.graph_objects", "scipy", "tree_sitter"}
LOADED = """
import sys
from dashboard.commands.web import WebServer
WebServer().load()
print(*sys.modules)
"""


def test_the_web_process_starts_without_the_engines_libraries(tmp_path):
    modules = set(Installation(tmp_path).shell(LOADED).split())
    assert "dashboard.api.root" in modules
    assert modules & HEAVY == set()
