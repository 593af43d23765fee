"""The estimators beside scikit-learn's own."""

import inspect
import json
import multiprocessing
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model
import sklearn.svm
from marginscope import SVC, DiagnosisWarning, LogisticRegression
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::marginscope.DiagnosisWarning", "ignore::FutureWarning")

TABLES = ["sonar", "breast-cancer", "ionosphere", "iris", "wine", "penguins"]
PAIRS = [(SVC, sklearn.svm.SVC), (LogisticRegression, sklearn.linear_model.LogisticRegression)]


def fails_in_scikit_learn_too(estimator):
    why = "gamma='scale' and the stopping rule take no account of weights"
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(names, why) if isinstance(estimator, SVC) else {}


@parametrize_with_checks(
    [SVC(), SVC(kernel="linear"), SVC(kernel="precomputed"), LogisticRegression()],
    expected_failed_checks=fails_in_scikit_learn_too,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_parameters_have_scikit_learns_defaults(ours, theirs):
    assert theirs().get_params().items() <= ours().get_params().items()
    assert list(inspect.signature(ours).parameters)[:2] == list(inspect.signature(theirs).parameters)[:2]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"kernel": "linear", "C": 0.1},
        {"kernel": "poly", "coef0": 1, "degree": 2, "gamma": "auto", "class_weight": "balanced"},
        {"kernel": "sigmoid", "gamma": 0.002, "decision_function_shape": "ovo"},
    ],
)
def test_svc_agrees(bundled, name, parameters):
    x, y = bundled(name)
    x = scale(x)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours, theirs = (kind(tol=1e-9, **parameters).fit(x, y, sample_weight=weights) for kind in PAIRS[0])
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=2e-5)
    assert_array_equal(ours.predict(x), theirs.predict(x))
    assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-5)
    assert_allclose(ours.class_weight_, theirs.class_weight_)
    if parameters.get("kernel") == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=2e-5)


@pytest.mark.parametrize("name", ["sonar", "wine"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_support_vectors_are_laid_out_as_libsvms(bundled, name, form):
    x, y = bundled(name)
    x = scale(x) * (np.random.default_rng(0).random(x.shape) < 0.4)
    ours, theirs = (kind(tol=1e-9).fit(form(x), y) for kind in PAIRS[0])
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    for attribute in ["dual_coef_", "support_vectors_"]:
        own, wanted = getattr(ours, attribute), getattr(theirs, attribute)
        assert sparse.issparse(own) == sparse.issparse(wanted)
        assert_allclose(sparse.csr_matrix(own).toarray(), sparse.csr_matrix(wanted).toarray(), atol=1e-5)
    assert_allclose(ours.decision_function(x), ours.decision_function(sparse.coo_array(x)), atol=1e-12)


def test_tied_votes_go_as_in_scikit_learn():
    rng = np.random.default_rng(1)
    x, y, new = rng.normal(size=(60, 2)), np.arange(60) % 5, rng.normal(size=(500, 2))
    by_rule = [[kind(tol=1e-9, break_ties=rule).fit(x, y).predict(new) for kind in PAIRS[0]] for rule in (False, True)]
    assert (by_rule[0][0] != by_rule[1][0]).any()
    for ours, theirs in by_rule:
        assert_array_equal(ours, theirs)


def test_a_kernel_of_ones_own(bundled):
    x, y = bundled("wine")
    x = scale(x)
    wanted = sklearn.svm.SVC(kernel=laplacian_kernel, tol=1e-9).fit(x[::2], y[::2]).decision_function(x)
    assert_allclose(SVC(kernel=laplacian_kernel, tol=1e-9).fit(x[::2], y[::2]).decision_function(x), wanted, atol=1e-5)
    gram = laplacian_kernel(x, x[::2])
    assert_allclose(
        SVC(kernel="precomputed", tol=1e-9).fit(gram[::2], y[::2]).decision_function(gram), wanted, atol=1e-5
    )


def test_probabilities_follow_platts_parameters(bundled):
    x, y = bundled("sonar")
    assert not hasattr(SVC(), "predict_proba")
    model = SVC(probability=True, random_state=0).fit(x, y)
    of_first = 1 / (1 + np.exp(-model.probA_ * model.decision_function(x) + model.probB_))
    assert_allclose(model.predict_proba(x)[:, 0], of_first)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("parameters", [{}, {"C": 0.05, "class_weight": "balanced"}, {"fit_intercept": False}])
def test_logistic_agrees_on_unscaled_columns(bundled, name, parameters):
    x, y = bundled(name)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours = LogisticRegression(tol=1e-10, **parameters).fit(x, y, sample_weight=weights)
    theirs = PAIRS[1][1](tol=1e-12, solver="newton-cholesky", **parameters).fit(x, y, sample_weight=weights)
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-5)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-6)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_array_equal(ours.feature_names_in_, theirs.feature_names_in_)


@pytest.mark.parametrize(
    "parameters",
    [
        {"solver": "saga", "penalty": "elasticnet", "l1_ratio": 0.5},
        {"solver": "liblinear", "penalty": "l1", "l1_ratio": 1},
        {"solver": "liblinear", "intercept_scaling": 0.3},
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_penalties_agree(bundled, parameters, form):
    x, y = bundled("sonar")
    x = scale(x)
    ours = LogisticRegression(C=0.1, tol=1e-10, **parameters).fit(form(x), y)
    theirs = PAIRS[1][1](C=0.1, tol=1e-10, max_iter=100_000, **parameters).fit(x, y)
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-5)
    assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize(
    ("estimator", "flags"),
    [
        (SVC(kernel="gkm", length=6, revcomp=True), "--kernel gkm --length 6 --revcomp"),
        (LogisticRegression(kernel="spectrum", tol=1e-6), "--model logistic --l2 1"),
    ],
)
def test_sequences_score_as_on_the_command_line(promoters, command, estimator, flags, tmp_path):
    sequences, labels = promoters
    records = (f">s{row} label={label}\n{letters}\n" for row, (letters, label) in enumerate(zip(sequences, labels)))
    (tmp_path / "x.fa").write_text("".join(records))
    report = json.loads(command("train", "x.fa", *flags.split(), "--positive", max(labels), "--out", "m", "--json"))
    assert report["status"] == "converged"
    command("predict", "m", "x.fa", "--out", "p.csv")
    model = pickle.loads(pickle.dumps(estimator.fit(pd.Series(sequences), labels)))
    assert_allclose(model.decision_function(sequences), pd.read_csv("p.csv").score, atol=1e-9)
    assert cross_val_score(estimator, sequences, labels).mean() > 0.75


def fit_in_a_fork(x, y):
    return SVC().fit(x, y).score(x, y)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_searches_and_forks(bundled):
    x, y = bundled("digits")
    wanted = fit_in_a_fork(x, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_in_a_fork, (x, y)).get(timeout=60) == wanted
    x, y = bundled("wine")
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), kind()), {"svc__C": [0.03, 1]}, n_jobs=2).fit(x, y)
        for kind in PAIRS[0]
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_a_fit_frees_the_gil_and_answers_ctrl_c():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200_000, 20)), rng.integers(0, 2, 200_000)
    # Python leaves SIGINT ignored if it was started so, as a script's background job is.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread needs the GIL, and the fit would take many minutes.
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        SVC(C=1000).fit(x, y)


def test_diagnoses_are_warnings_in_the_estimators_terms(bundled):
    x, y = bundled("breast-cancer")
    with pytest.warns(DiagnosisWarning, match="StandardScaler") as caught:
        SVC().fit(x, y)
    assert caught[0].filename == __file__
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        LogisticRegression(max_iter=1).fit(scale(x), y)


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(shrinking=False),
        SVC(kernel="cosine"),
        SVC(C=0),
        SVC(C="1"),
        SVC(gamma="wide"),
        SVC(kernel="poly", degree=21),
        SVC(length=4),
        SVC(kernel="spectrum"),
        SVC(kernel="precomputed"),
        LogisticRegression(dual=True),
        LogisticRegression(warm_start=True),
        LogisticRegression(intercept_scaling=2),
        LogisticRegression(solver="adam"),
        LogisticRegression(penalty="l2", l1_ratio=0.5),
        LogisticRegression(solver="liblinear"),
    ],
    ids=str,
)
def test_what_is_not_supported_is_an_error(bundled, estimator):
    with pytest.raises(ValueError, match="must be|needs|supported"):
        estimator.fit(*bundled("iris"))


@pytest.mark.parametrize("weightless", [[0], [0, 1], [1, 3], [0, 1, 2]])
def test_a_class_may_weigh_nothing(bundled, weightless):
    x, y = bundled("iris")
    y = np.unique(y, return_inverse=True)[1] + (np.arange(len(y)) > 125)
    weights = ~np.isin(y, weightless) * 1.0
    ours = LogisticRegression(tol=1e-10).fit(x, y, sample_weight=weights)
    theirs = PAIRS[1][1](tol=1e-12, max_iter=10_000).fit(x, y, sample_weight=weights)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-4)


def test_labels_are_taken_as_they_are(bundled):
    x, y = bundled("iris")
    labels = np.array(["Yes", "", "Yes "])[np.unique(y, return_inverse=True)[1]]
    assert_array_equal(SVC().fit(x, labels).predict(x), sklearn.svm.SVC().fit(x, labels).predict(x))
