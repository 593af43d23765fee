#!/usr/bin/env python3
"""Flips 5% of the labels of real tables, and counts the flips among as many top suspects, beside cleanlab.

cleanlab is given the out-of-fold probabilities of scikit-learn's like model. The exit code is 1 if it finds more
on any table, in the sum over the seeds.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

DATASETS = Path(__file__).parents[2] / "datasets"
TABLES = ["breast-cancer", "ionosphere", "digits"]
FLIPPED = 0.05
MODELS = {
    "--l2 1": LogisticRegression(max_iter=5000),
    "--kernel rbf": CalibratedClassifierCV(SVC(), ensemble=False),
}


def table(name: str) -> tuple[np.ndarray, np.ndarray]:
    rows = list(csv.reader((DATASETS / f"{name}.csv").read_text().splitlines()))[1:]
    return np.array([row[:-1] for row in rows], float), np.unique([row[-1] for row in rows], return_inverse=True)[1]


def flipped(y: np.ndarray, seed: int) -> np.ndarray:
    rng, classes = np.random.default_rng(seed), y.max() + 1
    rows = rng.choice(len(y), round(FLIPPED * len(y)), replace=False)
    noisy = y.copy()
    noisy[rows] = (y[rows] + rng.integers(1, classes, len(rows))) % classes
    return noisy


def ours(program: str, x: np.ndarray, y: np.ndarray, flags: str, top: int) -> list[int]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        lines = [["id", *(f"x{j}" for j in range(x.shape[1])), "label"]]
        csv.writer(file).writerows(lines + [[row, *x[row], y[row]] for row in range(len(y))])
        file.flush()
        command = [program, "audit", file.name, "--top", str(top), *flags.split()]
        output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return [int(line["row"]) for line in csv.DictReader(output.splitlines())]


def cleanlab(x: np.ndarray, y: np.ndarray, flags: str, top: int) -> list[int]:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    model = make_pipeline(StandardScaler(), MODELS[flags])
    probabilities = cross_val_predict(model, x, y, cv=folds, method="predict_proba")
    return list(np.argsort(get_label_quality_scores(y, probabilities))[:top])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    all_hold = True
    for name in TABLES:
        x, y = table(name)
        for flags in MODELS:
            flips = mine = theirs = 0
            for seed in range(args.seeds):
                noisy = flipped(y, seed)
                is_flip = noisy != y
                top = int(is_flip.sum())
                flips += top
                mine += is_flip[ours(args.program, x, noisy, flags, top)].sum()
                theirs += is_flip[cleanlab(x, noisy, flags, top)].sum()
            all_hold &= mine >= theirs
            verdict = "" if mine >= theirs else " FALLS SHORT"
            print(f"{name} {flags}: {mine} of {flips} flips, against cleanlab's {theirs}{verdict}", flush=True)
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
