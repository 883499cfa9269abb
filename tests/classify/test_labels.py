"""Labels are numbered as NumPy's own `unique` numbers them, whatever their type."""

import numpy as np
import pytest

from coursekit.classify.base import MAX_CLASSES, numbered

LABELS = [
    np.array([0, 3, 127], dtype=np.int8),
    np.array([7, MAX_CLASSES - 1]),
    np.array([7, MAX_CLASSES, 2**62]),
    np.array([-1, 1]),
    np.array([0, 2**63], dtype=np.uint64),
    np.array([True, False]),
    np.array([-0.0, 0.0, 2.0]),
    np.array(["bee", "ant", "개미", ""]),
    np.array(["bee", "ant", "Ant"], dtype=object),
]


@pytest.mark.parametrize("different", LABELS, ids=str)
def test_numbering_agrees_with_numpy(different):
    labels = np.random.default_rng(0).choice(different, 50)
    expected = np.unique(labels, return_inverse=True)
    for ours, theirs in zip(numbered(labels), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
