"""The comparison against scikit-learn's own tools, and the relatives that chapter 12 lists."""

import pickle

import numpy as np
import pytest
from scipy.stats import binomtest, multivariate_normal
from sklearn import covariance, mixture, model_selection, neighbors
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import coursekit as ck
from coursekit import comparison
from coursekit.datasets.dataset import Dataset
from coursekit.methods import Method, QuickMixture

WINE, FAITHFUL = ck.load("wine"), ck.load("faithful").X
SPLIT = model_selection.train_test_split(WINE.X, WINE.y, test_size=1 / 3, random_state=0)
X_TRAIN, X_TEST, Y_TRAIN, Y_TEST = SPLIT


@pytest.mark.parametrize("name", ["k-NN", "kernel estimates", "Gaussian with prior", "Fisher"])
def test_tuning_is_a_grid_search(name):
    method = comparison.methods_of(X_TRAIN, Y_TRAIN)[name]
    pipeline = Pipeline([("scale", StandardScaler()), ("model", method.model)])
    grid = {f"model__{method.setting}": method.values}
    search = model_selection.GridSearchCV(pipeline, grid, cv=comparison.FOLDS).fit(X_TRAIN, Y_TRAIN)
    result = comparison.evaluate(method, *SPLIT)
    assert result.tuning_error == pytest.approx(1 - search.best_score_)
    assert (result.predicted == search.predict(X_TEST)).all()


def test_the_test_part_has_no_say():
    iris = ck.load("iris")
    X, test, y, truth = model_selection.train_test_split(iris.X, iris.y, random_state=0)
    one, other = (comparison.compare(X, T, y, truth) for T in (test, 9 * test[::-1]))
    assert comparison.choose(one) == comparison.choose(other)
    for a, b in zip(one.values(), other.values(), strict=True):
        assert (a.chosen, a.tuning_error) == (b.chosen, b.tuning_error)
        assert a.wrong.sum() < b.wrong.sum()


def test_a_failure_names_its_column_and_the_others_go_on(capsys):
    X = X_TRAIN.copy()
    X[Y_TRAIN == 2, 4] = 100
    tree = {"tree": Method(DecisionTreeClassifier(random_state=0), "max_depth", [1, 3])}
    results = comparison.compare(X, *SPLIT[1:], names=WINE.feature_names, extra=tree)
    for name in ["full Gaussian", "mixtures"]:  # the cause, and no advice after it
        assert results[name].failure.endswith("column 'magnesium' is constant.")
    assert "cannot fit" in capsys.readouterr().out
    assert results["tree"].chosen == "max_depth = 3"


def test_a_failure_leaves_out_advice_on_a_bandwidth_that_the_comparison_has_fixed():
    X = X_TRAIN.copy()
    X[Y_TRAIN == 2, 4] = 100
    result = comparison.evaluate(Method(ck.BayesClassifier(ck.KernelDensity())), X, *SPLIT[1:])
    assert result.failure.endswith("column 4, so no rule can choose a bandwidth.")


def test_an_error_keeps_its_cause_and_remedy_apart_through_a_class_and_a_pickle():
    with pytest.raises(ValueError) as raised:
        ck.BayesClassifier(ck.GaussianMixture(2)).fit([0, 1, 2, 3], list("aabb"))
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.cause.startswith("In class 'a': 2 component(s)")
    assert str(error) == f"{error.cause}; use fewer components or a simpler covariance."


@pytest.mark.parametrize(("mistakes", "n"), [(0, 7), (3, 114), (50, 100), (9, 9)])
def test_the_error_bar_is_wilsons(mistakes, n):
    expected = binomtest(mistakes, n).proportion_ci(method="wilson")
    assert comparison.error_bar(np.arange(n) < mistakes) == pytest.approx(expected, abs=1e-4)


def test_a_learning_curve_has_gaps_and_ends_at_the_error_over_the_folds():
    model = ck.GaussianClassifier()
    curve = comparison.learning_curve(model, X_TRAIN, Y_TRAIN, [6, 20, len(X_TRAIN)])
    scores = model_selection.cross_val_score(model, X_TRAIN, Y_TRAIN, cv=comparison.FOLDS)
    assert np.isnan(curve[0])
    assert curve[1] > curve[2] == pytest.approx(1 - scores.mean())


def test_a_sample_keeps_the_shares_and_the_rare_classes():
    y = np.repeat([0, 1, 2, 3], [15_000, 4_998, 2, 1])
    X, kept = comparison.usable_rows(Dataset(y + 0.5, y, ["x"]))
    assert np.bincount(kept).tolist() == [1500, 500, 2]
    assert (X[:, 0] == kept + 0.5).all()


@pytest.mark.parametrize("y", [None, np.zeros(50, int), np.arange(50), np.arange(50) // 2])
def test_labels_that_are_no_classes_are_refused(y):
    with pytest.raises(ValueError, match="label="):
        comparison.usable_rows(Dataset(np.ones((50, 2)), y, ["a", "b"]))


def test_one_start_finds_the_two_kinds_of_eruption():
    quick, full = (kind(2).fit(FAITHFUL) for kind in (QuickMixture, ck.GaussianMixture))
    assert quick.log_likelihood_ == pytest.approx(full.log_likelihood_)


def test_the_relatives_that_the_notebook_does_not_run():
    X, x, queries = FAITHFUL, FAITHFUL[:, :1], np.linspace(1.7001, 5, 20)[:, None]
    box = neighbors.KernelDensity(kernel="tophat", bandwidth=0.25).fit(x)
    assert ck.ParzenWindow(0.5).fit(x).logpdf(queries) == pytest.approx(box.score_samples(queries))
    bumps = neighbors.KernelDensity(bandwidth=2).fit(X)
    assert ck.KernelDensity(2).fit(X).logpdf(X) == pytest.approx(bumps.score_samples(X))
    radius = neighbors.NearestNeighbors(n_neighbors=9).fit(X).kneighbors(X)[0][:, -1]
    assert ck.KNNDensity(9).fit(X).pdf(X) == pytest.approx(9 / (len(X) * np.pi * radius**2))
    histogram = ck.Histogram([0.5, 5], origin=[0.0001, 0.0001]).fit(X)
    assert histogram.heights_ == pytest.approx(np.histogramdd(X, histogram.edges_, density=True)[0])

    fit = covariance.EmpiricalCovariance().fit(X)
    bell = multivariate_normal(fit.location_, fit.covariance_)
    assert ck.Gaussian().fit(X).logpdf(X) == pytest.approx(bell.logpdf(X))
    prior = ck.Prior(covariance=X.var(axis=0).mean(), strength=len(X))
    shrunk = covariance.ShrunkCovariance(shrinkage=0.5).fit(X).covariance_
    assert ck.Gaussian(prior).fit(X).covariance_ == pytest.approx(shrunk)
    two = mixture.GaussianMixture(2, tol=1e-10, random_state=0).fit(X)
    assert ck.GaussianMixture(2).fit(X).logpdf(X) == pytest.approx(two.score_samples(X), abs=1e-3)
    ours, theirs = ck.GaussianClassifier("shared"), LinearDiscriminantAnalysis()
    answers = [model.fit(X_TRAIN, Y_TRAIN).predict(X_TEST) for model in (ours, theirs)]
    assert (answers[0] == answers[1]).all()
    with pytest.raises(ValueError, match="No neighbors"):
        neighbors.RadiusNeighborsClassifier(1).fit(X_TRAIN, Y_TRAIN).predict(X_TEST)
