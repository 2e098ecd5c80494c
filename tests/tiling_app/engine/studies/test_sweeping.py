from msgspec.structs import replace

from tests.tiling_app.small_models import model_of
from tiling_app.engine.studies import sweeping

MODEL = """
shape: [N]
tiles: {a: {max: 64, align: 4}}
buffers: {UB: ceil(N / a)}
pipes: {P: ceil(N / a) * (a + 9) / (ceil(N / 4) - 5)}
"""


def test_several_processes_give_the_same_points_in_the_same_order(monkeypatch):
    monkeypatch.setattr(sweeping, "SECONDS_ALONE", 0)
    shapes = [(n,) for n in range(200, 0, -1)]
    alone, shared = (
        sweeping.solve_shapes(model_of(MODEL), shapes, {"UB": 2}, processes=count)
        for count in (1, 3)
    )
    assert [point.shape for point in shared] == shapes
    assert {point.status for point in shared} == {"optimal", "infeasible", "error"}
    assert [replace(each, seconds=0) for each in shared] == [
        replace(each, seconds=0) for each in alone
    ]
