"""The shortcuts behind kernel estimates and histograms, each beside its plain formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import iqr

import coursekit as ck
from coursekit.core.binning import linear_binning
from coursekit.core.column import Column, ends
from coursekit.core.decay import DEPTH, STEPS, log_decay_sums
from coursekit.core.gaussian_sums import log_gaussian_sums
from coursekit.core.rounding import storage_error, storage_error_of


def test_each_term_from_the_table_is_the_exponential():
    t = np.random.default_rng(0).uniform(0, 2 * DEPTH * STEPS, 100_000)
    t = np.concatenate([t, np.arange(-0.25, 2000, 0.25)])
    assert_allclose(log_decay_sums(t[:, None]), -t / STEPS, rtol=3e-16, atol=5e-14)


@pytest.mark.parametrize("nearest", [0, DEPTH - 60, DEPTH - 45, DEPTH - 1, DEPTH, 1e4, 1e17])
@pytest.mark.parametrize("farthest", [1e3, 2.0**52, 1e18, 1e200, np.inf])
def test_sums_are_right_on_both_sides_of_the_tables_end(nearest, farthest):
    t = STEPS * (nearest + np.random.default_rng(0).exponential(20, (40, 3000)))
    t[::2, 0] += farthest
    assert_allclose(log_decay_sums(t), logsumexp(-t / STEPS, axis=1), rtol=1e-15, atol=1e-13)


@pytest.mark.parametrize("kind", ["normal", "ties", "heavy"])
def test_a_point_left_out_counts_every_bump_but_its_own(kind):
    rng, scales = np.random.default_rng(0), np.array([3, 0.05, 1])
    X = rng.standard_cauchy((400, 2)) if kind == "heavy" else rng.standard_normal((400, 2))
    X = X.round() if kind == "ties" else X
    squares = ((X[:, None] - X) ** 2).sum(2) + np.diag(np.full(400, np.inf))
    expected = logsumexp(-0.5 * squares / scales[:, None, None] ** 2, axis=2)
    logs = log_gaussian_sums(X, X, 1.0, scales, leave_one_out=True)
    assert_allclose(logs, expected, rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize("shape", [(9,), (9, 6)])
@pytest.mark.parametrize("decimals", [0, 12])
def test_binning_gives_each_node_a_triangle_of_every_point(shape, decimals):
    D = len(shape)
    Z = np.random.default_rng(D).normal(3, 3, (70_000, D)).round(decimals)
    low, spacing = np.array([-5, 100])[:D], np.array([0.5, 4])[:D]
    tents = [
        np.maximum(1 - np.abs(z.clip(0, size - 2)[:, None] - np.arange(size)), 0)
        for z, size in zip(Z.T, shape, strict=True)
    ]
    expected = tents[0].sum(axis=0) if D == 1 else tents[0].T @ tents[1]
    assert_allclose(linear_binning(low + Z * spacing, low, spacing, shape), expected, atol=1e-6)


@pytest.mark.parametrize("gap", [0.4, 2.2, 7])
@pytest.mark.parametrize("n_places", [11, 4001])
def test_spikes_anywhere_between_nodes_keep_the_grids_promise(gap, n_places):
    xs = np.linspace(-10, 10, n_places)
    for shift in np.linspace(0, 1 / 16, 9):
        spikes = np.array([-20, shift - gap, shift, shift + gap, 20])
        exact = ck.KernelDensity(1).fit(spikes).pdf(xs)
        binned = ck.KernelDensity(1).fit(spikes.repeat(1200)).pdf_grid(xs)
        assert_allclose(binned, exact, rtol=0, atol=1e-3 * exact.max())


@pytest.mark.parametrize(("offset", "h"), [(0, 0.1), (1.7e15, 0.01)])
def test_points_beyond_the_grid_do_not_pile_onto_it(offset, h):
    model = ck.KernelDensity(h).fit(offset + np.repeat([-50.0, 50], 5000))
    assert model.pdf_grid(offset + np.array([0, 0.25])).max() < 1e-15


@pytest.mark.parametrize("N", [2, 3, 4, 5, 1001])
@pytest.mark.parametrize("offset", [0, 1.7e12])
def test_a_sorted_column_has_the_usual_statistics(N, offset):
    x = np.random.default_rng(N).permutation(10**5)[:N].astype(float)
    column = Column(x + offset)
    found = [column.range, column.iqr, column.deviation(), column.step]
    assert_allclose(found, [np.ptp(x), iqr(x), x.std(ddof=1), 0], rtol=1e-13)


def test_the_rounding_step_ignores_gaps_made_by_rounding_error():
    assert Column(np.array([0.3, 0.1 + 0.2, 0.4, 0.5, 0.9])).step == pytest.approx(0.1)


def test_one_number_has_the_storage_error_of_an_array():
    values = np.array([0, -0.3, 7, 1.7e12, -1.7e15, 1.7e15 + 0.5, 2.0**53 - 1, 2.0**53, 1e100])
    assert_array_equal([storage_error_of(value) for value in values], storage_error(values))


def test_the_ends_are_found_in_any_batch():
    X = np.random.default_rng(0).standard_normal((150_000, 3))
    assert_array_equal(ends(X), np.transpose([X.min(axis=0), X.max(axis=0)]))


@pytest.mark.parametrize(("offset", "width"), [(0, 7), (1.7e15, 2.5), (8e15, 49)])
def test_even_bins_over_many_batches_count_like_integer_arithmetic(offset, width):
    Z = np.random.default_rng(0).integers(0, 500, (70_000, 2))
    model = ck.Histogram(width).fit(Z + offset)
    bins = (Z // width).astype(int)
    expected = np.zeros(bins.max(axis=0) + 1)
    np.add.at(expected, tuple(bins.T), 1)
    assert_array_equal(model.counts_, expected)
    assert_allclose(model.pdf(Z + offset), model.heights_[tuple(bins.T)], rtol=1e-14)


def test_a_bin_narrower_than_the_gap_between_floats_is_refused():
    with pytest.raises(ValueError, match="below the precision"):
        ck.Histogram(0.7).fit([8e15, 8e15 + 9])
