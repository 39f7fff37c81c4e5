import numpy as np
import pytest

from viewshift.drawing.charts.lines import decimated, log_ticks


@pytest.mark.parametrize("seed", range(10))
def test_decimation_keeps_spikes_at_the_end_and_beside_a_gap_and_keeps_the_gap(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1000, 20_000)
    points = np.column_stack([np.cumsum(rng.integers(1, 50, count)), rng.normal(size=count)])
    gap = rng.integers(10, count // 2)
    points[[gap, gap + 1, count - 2], 1] = np.nan, -50, 50
    kept = decimated(points, points[0, 0], points[-1, 0], 100)
    assert len(kept) < 210 and (np.diff(kept[:, 0]) > 0).all()
    assert set(points[[0, gap, gap + 1, count - 2, count - 1], 0]) <= set(kept[:, 0])


def test_a_zoomed_curve_keeps_every_sample_in_view_and_one_on_each_side():
    points = np.column_stack([np.arange(10_000.0)] * 2)
    assert decimated(points, 10.5, 13.5, 100)[:, 0].tolist() == [10, 11, 12, 13, 14]


def test_a_log_axis_of_any_span_has_ticks_that_name_their_values():
    rng = np.random.default_rng(0)
    for low, span in zip(rng.uniform(-6, 3, 200), 10 ** rng.uniform(-3, 1.2, 200), strict=True):
        ticks = log_ticks(low, low + span, 6)
        assert 1 <= len(ticks) <= 7
        for place, text in ticks:
            assert low - 1e-6 <= place <= low + span + 1e-6
            assert float(text.replace(",", "")) == pytest.approx(10**place)
