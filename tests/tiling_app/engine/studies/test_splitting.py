import pytest

from tiling_app.engine.studies.splitting import MAX_PARTS, PART_SECONDS, split


@pytest.mark.parametrize(
    ("count", "share_of_a_part", "parts", "is_quick"),
    [
        (10, 0, 1, True),
        (1, 1, 1, False),
        (1000, 1 / 256, 4, False),
        (7, 3, 7, False),
        (1000, 1, MAX_PARTS, False),
    ],
)
def test_parts_follow_the_time_that_a_shape_takes(count, share_of_a_part, parts, is_quick):
    shapes = [(size,) for size in range(count)]
    cut = split(shapes, share_of_a_part * PART_SECONDS)
    assert (len(cut.parts), cut.is_quick) == (parts, is_quick)
    assert [shape for part in cut.parts.values() for shape in part] == shapes
    assert all(part[0] == shapes[first] for first, part in cut.parts.items())
