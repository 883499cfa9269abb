import numpy as np
import pytest
from numpy.testing import assert_array_equal

import coursekit as ck
from coursekit.plots.maps import answers, plane, quick_answers

RIPLEY = ck.load("ripley_train")
GRID = plane((-1.4, 1.1), (-0.4, 1.3), 121)[2]


def test_a_map_is_blank_where_the_window_is_empty():
    model = ck.ParzenClassifier(1).fit([0, 1, 5, 6], list("aabb"))
    assert answers(model, np.array([[0.5], [3], [5.5]])).tolist() == [[1, 0], [0, 0], [0, 1]]
    assert not answers(model, np.array([[3.0]])).any()


@pytest.mark.parametrize(
    ("model", "most_wrong"),
    [
        (ck.GaussianClassifier("shared"), 0),
        (ck.ParzenClassifier(0.2), 0.001),
        (ck.BayesClassifier(ck.Histogram(0.15)), 0.001),
        (ck.KNNClassifier(1), 0.002),
    ],
)
def test_quick_answers_differ_only_in_specks(model, most_wrong):
    model.fit(RIPLEY.X, RIPLEY.y)
    quick = quick_answers(model, GRID.reshape(121, 121, 2))
    assert (quick != answers(model, GRID)).any(axis=1).mean() <= most_wrong


def test_quick_answers_on_a_map_with_no_border():
    model = ck.KNNClassifier(1).fit([[0, 0], [50, 50]], [0, 1])
    assert_array_equal(quick_answers(model, GRID.reshape(121, 121, 2)), [[1, 0]] * len(GRID))
