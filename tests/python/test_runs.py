"""Saved models, runs, the workbench and the command."""

import json
import os
import pickle
import pty
import re
import runpy
import select
import subprocess
import sys

import marginscope
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import DATASETS
from marginscope import DiagnosisWarning, Run
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

PENGUINS = DATASETS / "penguins.csv"

pytestmark = pytest.mark.filterwarnings("ignore::marginscope.DiagnosisWarning")


@pytest.mark.parametrize(
    "flags", ["--l2 1", "--kernel rbf --probability", "--l2 1 --positive Adelie --threshold p=0.9"]
)
def test_a_saved_model_scores_a_frame_as_predict_does(command, flags):
    command("train", PENGUINS, *flags.split(), "--out", "m.json")
    command("predict", "m.json", PENGUINS, "--out", "p.csv")
    wanted = pd.read_csv("p.csv")
    model = pickle.loads(pickle.dumps(marginscope.load("m.json")))
    frame = pd.read_csv(PENGUINS)
    forms = [frame, frame.iloc[:, ::-1], frame.convert_dtypes(), pl.from_pandas(frame), PENGUINS]
    for x in [*forms, frame[model.feature_names_in_].to_numpy(), frame.astype({"island": "category"})]:
        assert_array_equal(model.predict(x), wanted.prediction)
        assert_allclose(model.decision_function(x).reshape(len(frame), -1).max(axis=1), wanted.score)
        probabilities = wanted.filter(like="probability")
        assert_allclose(model.predict_proba(x)[:, -probabilities.shape[1] :], probabilities)
    with pytest.warns(DiagnosisWarning, match="filled"):
        model.predict(frame)


def test_models_of_vectors_and_sequences(command, bundled, promoters):
    x, y = bundled("sonar")
    x = x.to_numpy() * (x.to_numpy() > 0.3)
    dump_svmlight_file(x, y == "rock", "x.txt", zero_based=False)
    for data, given in [("x.txt", x), ("x.txt", sparse.csc_array(x)), (DATASETS / "promoters.fasta", promoters[0])]:
        command("train", data, "-C", 1, "--out", "m.json")
        command("predict", "m.json", data, "--out", "p.csv")
        model = marginscope.load("m.json")
        assert_allclose(model.decision_function(given), pd.read_csv("p.csv").score, atol=1e-9)
        assert_array_equal(model.predict(given), pd.read_csv("p.csv").prediction)
        with pytest.raises(ValueError, match="without probability"):
            model.predict_proba(given)


def test_dropping_index_0_does_not_shift_the_columns(command, bundled):
    x, y = bundled("sonar")
    x = x.to_numpy()
    dump_svmlight_file(x, y == "rock", "x.txt", zero_based=True)
    command("train", "x.txt", "--l2", 1, "--ignore", 0, "--out", "m.json")
    command("predict", "m.json", "x.txt", "--out", "p.csv")
    assert_allclose(marginscope.load("m.json").decision_function(x), pd.read_csv("p.csv").score, atol=1e-9)

    command("train", "x.txt", "--l2", 1, "--use", "3,4", "--out", "m.json")
    with pytest.raises(ValueError, match="began at 0 or 1"):
        marginscope.load("m.json").predict(x)
    assert len(marginscope.load("m.json").predict("x.txt")) == len(x)


def test_bad_input_is_a_value_error(bundled, tmp_path):
    x, y = bundled("iris")
    model = Run(x, y).model()
    (tmp_path / "m.json").write_text("{}")
    calls = {
        "has no column .petal_width.": lambda: model.predict(x.iloc[:, :3]),
        "takes 4 columns": lambda: model.predict(np.zeros((2, 5))),
        "row 1: column .petal_width. holds inf": lambda: model.predict(x.assign(petal_width=np.inf)),
        "one length": lambda: Run(x, y[1:]),
        "Did you mean kernel": lambda: Run(x, y, kernl="rbf"),
        "only one class": lambda: Run(x, np.zeros(len(x))),
        "nested": lambda: Run(x.assign(tags=[[1]] * len(x)), y),
        "not a marginscope model": lambda: marginscope.load(tmp_path / "m.json"),
        "out of range": lambda: Run(x, y).go_to(-1),
        "needs a terminal": lambda: marginscope.explore(x, y),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_a_run_goes_back_to_the_same_numbers(bundled):
    x, y = bundled("sonar")
    run = Run(x, y == "rock", kernel="linear", C=0.1, scale="none")
    assert run.step() and run.last_step["kind"] == "pair"
    assert_array_equal(np.flatnonzero(run.alpha), sorted(run.last_step["rows"]))
    first = run.alpha
    assert run.finish() == "converged" and not run.step()
    assert_allclose(run.w, (run.alpha * np.where(y == "rock", 1, -1)) @ x.to_numpy(), atol=1e-12)
    assert_allclose(run.model().decision_function(x), x @ run.w + run.b, atol=1e-12)
    assert run.model().predict(x).dtype == bool and run.feature_names == list(x.columns)
    assert run.back(run.steps - 1)
    assert_array_equal(run.alpha, first)


def test_a_run_is_the_commands(command, bundled):
    x, y = bundled("wine")
    wanted = json.loads(command("train", "wine", "--l2", 2, "--scale", "none", "--json"))["objective"]
    runs = [
        Run(data, labels, l2=1, scale="none") for data, labels in [("wine", None), (x, y), (sparse.csr_array(x), y)]
    ]
    for run in runs:
        run.step(2)
        run.change(l2=2)
        run.finish()
        assert run.objective == pytest.approx(wanted, rel=1e-5) and run.w.shape == (3, 13)


def test_the_command_starts_without_numpy():
    code = "import sys, marginscope.__main__; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_explore_returns_the_model_and_the_keyboard(tmp_path):
    script = f"""
import marginscope, pandas
table = pandas.read_csv({str(DATASETS / "sonar.csv")!r})
x, y = table.iloc[:, :-1], (table.iloc[:, -1] == "rock") * 7
model = marginscope.explore(x, y, kernel="rbf")
run = marginscope.Run(x, y, kernel="rbf")
run.step(2)
same = (model.decision_function(x) == run.model().decision_function(x)).all()
print("RESULT", same, model.classes_.tolist(), input("ASKING"))
"""
    environment = os.environ | {"TERM": "xterm", "XDG_STATE_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    ours, theirs = pty.openpty()
    child = subprocess.Popen(
        [sys.executable, "-c", script], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )

    def wait_for(text):
        seen = b""
        while text not in re.sub(rb"\x1b\[[0-9;?]*[a-zA-Z]| ", b"", seen):
            assert select.select([ours], [], [], 60)[0], seen
            piece = os.read(ours, 65536)
            os.write(ours, b"\x1b[1;1R" * piece.count(b"\x1b[6n"))
            seen += piece

    try:
        wait_for(b"step0")
        os.write(ours, b"nnq")
        wait_for(b"ASKING")
        os.write(ours, b"typed\n")
        wait_for(b"RESULTTrue[0,7]typed")
        assert child.wait(60) == 0
    finally:
        child.kill()


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (DATASETS.parent / "docs/python.md").read_text(), re.DOTALL)
    (tmp_path / "manual.py").write_text("".join(blocks))
    monkeypatch.chdir(tmp_path)
    results = runpy.run_path("manual.py")
    assert results["search"].best_score_ > 0.95
    assert_array_equal(results["model"].predict(results["X"]), results["y"] == 0)


@pytest.mark.parametrize("width", [4, 150])
def test_sparse_rows_keep_their_columns_labels_and_weights(width):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, width)) * (rng.random((60, width)) < 0.3) * (np.arange(width) > 0)
    y, weights = rng.choice(["NA", "it's, {so}"], 60), rng.uniform(1, 2, 60)
    dense, thin = (Run(rows, y, sample_weight=weights, l2=1, tol=1e-10) for rows in (x, sparse.csr_array(x)))
    dense.finish(), thin.finish()
    assert_allclose(thin.w, dense.w, atol=1e-7)
    assert_array_equal(thin.model().predict(x), dense.model().predict(pd.DataFrame(x)))
    with pytest.raises(ValueError, match="the model"):
        thin.model().predict(x[:, 1:])


def test_a_run_tells_what_it_leaves_out_and_takes_a_remedy(bundled):
    x, y = bundled("sonar")
    with pytest.warns(DiagnosisWarning, match="left out 1 row with no label"):
        run = Run(x.assign(kind=[None, *y[1:]], w=2), "kind", sample_weight="w", kernel="rbf", C=10)
    run.change(C=None)
    assert run.model().settings["C"] == 1 and len(run.rows) == len(y) - 1
