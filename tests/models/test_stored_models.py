"""A model pickled by an earlier release opens, and answers as it did then."""

import pickle

import numpy as np
import pytest
from support import ROOT

STORED = {
    f"{path.stem}-{name}": record
    for path in sorted((ROOT / "tests/reference").glob("models_format_*.pickle"))
    for name, record in pickle.loads(path.read_bytes()).items()
}


def test_there_are_stored_models():
    assert len(STORED) >= 40


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_answers_as_it_did(name):
    stored, queries, answers = STORED[name]
    model = pickle.loads(stored)
    for method, expected in answers.items():
        np.testing.assert_allclose(getattr(model, method)(queries), expected, atol=1e-12)
