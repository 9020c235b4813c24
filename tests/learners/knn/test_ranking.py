import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from samplewise.learners.knn import design as design_module
from samplewise.learners.knn.design import Design
from samplewise.learners.knn.points import to_points
from samplewise.learners.knn.ranking import STRIP, PoolRanker, TrainingRanker


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=st.integers(4, 1500),
    features=st.sampled_from([1, 3, 17, 70]),
    levels=st.sampled_from([2, 4, 8]),
    k=st.sampled_from([1, 3, 6]),
    group_size=st.sampled_from([1, 3, 90]),
    manhattan=st.booleans(),
)
def test_every_list_starts_the_true_order_of_its_pool(rows, features, levels, k, group_size, manhattan):
    """Small whole numbers make distances exact and ties common."""
    rng = np.random.default_rng(rows)
    points = rng.integers(levels, size=(rows, features)).astype(np.float32)
    units = np.cumsum(np.r_[0, 1, rng.random(rows - 2) < 1 / group_size]).astype(int)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(design_module, "RANK_BUDGET", 0)
        design = Design(np.arange(rows) % 2, units if group_size > 1 else None, (k,), np.array([1]))
        tested = np.unique(rng.integers(rows, size=9))
        ranked = PoolRanker(points, design, manhattan=manhattan).rank(tested)
    distances = cdist(points[tested], points, "cityblock" if manhattan else "sqeuclidean")
    for index, row in enumerate(tested):
        circle = np.roll(np.arange(rows), -row)
        ahead = (units[circle] - units[row]) % design.units
        for level_index, level in enumerate(design.levels):
            pool = circle[(ahead >= 1) & (ahead <= level.pool)]
            order, taken = [], np.zeros(design.units, int)
            for other in pool[np.argsort(distances[index, pool], kind="stable")]:
                taken[units[other]] += 1
                if taken[units[other]] <= k:
                    order.append(other)
            listed = ranked.neighbours[index, level_index, : ranked.lengths[index, level_index]]
            assert min(len(order), design.depth // 4) <= len(listed) == len(set(listed))
            assert (units[listed] == units[order[: len(listed)]]).all()
            assert (distances[index, listed] == distances[index, order[: len(listed)]]).all()


@pytest.mark.parametrize("manhattan", [False, True])
@pytest.mark.parametrize("offset", [0, 3_000])
@pytest.mark.parametrize(
    ("training", "tested", "features", "k"),
    [(1, 1, 1, 1), (15, 40, 2, 15), (1_500, 1_100, 20, 15), (700, 600, 130, 15), (512, 1_024, 200, 100)],
)
def test_test_rows_get_their_nearest_training_rows(training, tested, features, k, offset, manhattan):
    """Two clusters that lie `offset` apart are too much for a product in single precision."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(training + tested, features)) + offset * rng.integers(2, size=(training + tested, 1))
    points = points.astype(np.float32)
    found = TrainingRanker(points, training, k, manhattan=manhattan).neighbours()
    distances = cdist(points[training:], points[:training], "cityblock" if manhattan else "sqeuclidean")
    assert np.take_along_axis(distances, found, axis=1) == pytest.approx(np.sort(distances)[:, :k], rel=1e-3)


@pytest.mark.parametrize("magnitude", [1, 1e-25, 1e25])
def test_cosine_points_rank_as_angles_do(magnitude):
    raw = np.random.default_rng(0).normal(0.5, size=(30, 6)) * magnitude
    centre = np.median(raw, axis=0)
    points = to_points((raw - centre).astype(np.float32), centre, raw.std(axis=0), "none", "cosine")
    assert cdist(points, points, "sqeuclidean") == pytest.approx(2 * cdist(raw, raw, "cosine"), abs=1e-5)


def test_a_fill_value_isolates_its_row_and_no_other():
    raw = np.random.default_rng(0).normal(size=(30, 2))
    raw[0, 0] = 9.97e36
    points = to_points(raw.astype(np.float32), np.zeros(2), raw.std(axis=0), "none", "euclidean")
    ranked = PoolRanker(points, Design(np.arange(30) % 2, None, (3,), np.array([29])), manhattan=False).rank(
        np.arange(1, 30)
    )
    assert (ranked.neighbours[:, -1] == np.argsort(cdist(raw[1:], raw))[:, 1:]).all()


@pytest.mark.parametrize(
    ("rows", "features", "manhattan"),
    [(9000, 1, False), (20_001, 2, False), (9000, 3, True), (2000, 9, False), (1700, 130, False)],
)
def test_every_way_to_the_distances_gives_the_true_neighbours(rows, features, manhattan):
    """Sweeps, products and mirrored tiles, over successive strips as a shard asks for them."""
    points = np.random.default_rng(0).normal(size=(rows, features)).astype(np.float32)
    design, first = Design(np.arange(rows) % 2, None, (3,), np.array([3])), rows - 1200
    ranker = PoolRanker(points, design, manhattan=manhattan, last_row=rows - 1)
    for start in range(first, rows, STRIP):
        tested = np.arange(start, min(start + STRIP, rows))
        ranked = ranker.rank(tested)
        for index in range(0, len(tested), 23):
            distances = cdist(points[[tested[index]]], points, "cityblock" if manhattan else "sqeuclidean")[0]
            for level_index, level in enumerate(design.levels):
                listed = ranked.neighbours[index, level_index, : ranked.lengths[index, level_index]]
                nearest = np.sort(np.roll(distances, -tested[index])[1 : level.pool + 1])[: len(listed)]
                assert len(listed) >= min(level.pool, design.depth // 4)
                assert distances[listed] == pytest.approx(nearest, rel=2e-4)
