from itertools import combinations, product

import numpy as np
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY, COPY_MODEL, SMALL_UB, swept
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.studies import candidates, selection
from tiling_app.engine.studies.covering import cover
from tiling_app.engine.studies.selection import choose_tilings, served
from tiling_app.engine.yaml_reader import read_yaml


def checked_loss(point, tiling):
    shape = dict(zip(COPY_MODEL.shape_names, point.shape, strict=True))
    sizes = dict(zip(COPY_MODEL.searched_names, tiling, strict=True))
    outcome = evaluate(COPY_MODEL, shape, SMALL_UB, sizes)
    return np.inf if outcome.broken else outcome.cost / point.cost - 1


@pytest.mark.parametrize(
    ("rows", "columns"), [("1..24", "32"), ("5..24 step 3", "9..32 step 5"), ("13..24", "17, 30")]
)
def test_it_equals_trying_every_set_of_tilings(rows, columns, monkeypatch):
    monkeypatch.setattr(selection, "FIRST_WITNESSES", 2)
    sweep = swept(rows=rows, columns=columns)
    every = product(range(4, 25, 4), range(8, 33, 8))
    table = np.array([[checked_loss(point, tiling) for point in sweep.points] for tiling in every])
    choices = choose_tilings(sweep, 3)
    assert len(choices) == 3
    for choice in choices:
        sets = np.array(list(combinations(range(len(table)), choice.count)))
        assert choice.worst_loss == pytest.approx(table[sets].min(axis=1).max(axis=1).min())
        assert choice.is_proven
        assert len(choice.tilings) <= choice.count


def test_each_shape_is_served_by_a_tiling_that_fits_it(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 30)
    sweep = swept(rows="1..90", columns="100")
    choice = choose_tilings(sweep, 4)[-1]
    points = served(sweep, choice).points
    losses = [checked_loss(own, p.tiling) for own, p in zip(sweep.points, points, strict=True)]
    assert [point.loss for point in points] == pytest.approx(losses)
    assert (max(losses), np.mean(losses)) == pytest.approx((choice.worst_loss, choice.mean_loss))
    assert choice.candidates <= 30


def test_it_stops_at_the_count_that_loses_nothing():
    choices = choose_tilings(swept(rows="1..8", columns="8"), 5)
    assert [(choice.count, choice.worst_loss == 0) for choice in choices] == [(1, False), (2, True)]


def test_too_few_tilings_to_fit_every_shape():
    model = read_yaml(COPY + "constraints: [rows <= tile_r]", "")
    sweep = swept(model, rows="4, 8", columns="8")
    one, two = choose_tilings(sweep, 2)
    assert (one.tilings, one.worst_loss, two.tilings) == ([], None, [(4, 8), (8, 8)])
    with pytest.raises(InputError, match="allow more"):
        served(sweep, one)


def test_out_of_time_it_claims_no_proof(monkeypatch):
    monkeypatch.setattr(selection, "SECONDS_FOR_ALL_COUNTS", -1)
    assert not choose_tilings(swept(rows="1..8", columns="8"), 1)[0].is_proven


def test_a_count_past_the_limit_is_refused():
    with pytest.raises(InputError, match="from 1 to 32"):
        choose_tilings(swept(rows="1", columns="8"), 33)


def test_a_cover_that_greed_misses_is_found():
    table = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1], [0, 1, 1, 1, 1, 0]], dtype=bool)
    assert sorted(cover(table, 2, 60)) == [0, 1]
    assert cover(np.eye(3, dtype=bool), 2, 60) is None
