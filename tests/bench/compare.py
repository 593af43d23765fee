#!/usr/bin/env python3
"""Races marginscope against its peers, and checks that both reach the same objective.

Each side has every core, and its time is the best of the repeats, from parsed data to finished model.
The exit code is 1 if a ratio misses its target or the objectives differ.
"""

import argparse
import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import peers
import workloads
from numpy.random import Generator

# The races on real data run only where this folder holds their files.
LARGE = Path(os.environ.get("MARGINSCOPE_REAL_DATA", "real-data"))


def letter(_: Generator, n: int) -> Iterator[str]:
    rows = list(csv.reader((LARGE / "letter_am_nz.csv").read_text().splitlines()))[1 : n + 1]
    return workloads.libsvm_lines(np.array([r[:-1] for r in rows], float), np.array([r[-1] == "N-Z" for r in rows]))


def letter26(_: Generator, n: int) -> Iterator[str]:
    with gzip.open(LARGE / "letter.csv.gz", "rt") as lines:
        rows = list(csv.reader(lines))[1 : n + 1]
    for name, *values in rows:
        yield f"{ord(name) - ord('A') + 1} " + " ".join(f"{j}:{v}" for j, v in enumerate(values, 1)) + "\n"


def mnist(_: Generator, __: int) -> Iterator[str]:
    with gzip.open(LARGE / "mnist5k_even_odd.libsvm.gz", "rt") as lines:
        yield from lines


def spam_table() -> tuple[np.ndarray, np.ndarray]:
    rows = list(csv.reader((LARGE / "spam.csv").read_text().splitlines()))[1:]
    x = np.array([r[:-1] for r in rows], float)
    return (x - x.mean(0)) / x.std(0), np.array([r[-1] == "spam" for r in rows])


def spam(_: Generator, __: int) -> Iterator[str]:
    return workloads.libsvm_lines(*spam_table())


def spam_in_folds(rng: Generator, _: int) -> Iterator[str]:
    x, y = spam_table()
    yield ",".join(f"x{j}" for j in range(x.shape[1])) + ",fold,label\n"
    for row, fold, label in zip(x, rng.permutation(len(y)) % 5, y):
        yield ",".join(f"{v:.5g}" for v in row) + f",{fold},{int(label)}\n"


@dataclass
class Race:
    make: Callable[[Generator, int], Iterator[str]]
    rows: int
    flags: str
    peer_name: str
    peer: Callable[[Path], peers.Result]
    target: float
    within: float = 1e-5
    command: str = "train"
    figure: str = "objective"


def rbf(
    make: Callable[[Generator, int], Iterator[str]],
    rows: int,
    C: float,
    gamma: float,
    target: float,
    onedal: bool = True,
) -> Race:
    name = "oneDAL" if onedal else "LIBSVM in scikit-learn"
    return Race(
        make, rows, f"--kernel rbf -C {C} --gamma {gamma}", name, lambda p: peers.rbf(p, C, gamma, onedal), target, 1e-4
    )


RACES = {
    "rbf-dense50": rbf(workloads.dense50, 20_000, 10, 0.02, 4),
    "rbf-dense50-libsvm": rbf(workloads.dense50, 20_000, 10, 0.02, 12, onedal=False),
    "rbf-dense784": rbf(workloads.dense784, 10_000, 10, 0.01, 1.2),
    "rbf-census": rbf(workloads.census123, 32_000, 1, 0.05, 3),
    "rbf-letter": rbf(letter, 20_000, 10, 0.05, 4),
    "rbf-mnist": rbf(mnist, 5_000, 10, 3e-7, 1.2),
    "logistic-dense": Race(
        workloads.tall100,
        200_000,
        "--l2 1",
        "scikit-learn Newton",
        lambda p: peers.logistic(p, "newton-cholesky", 1e-4),
        3,
    ),
    "logistic-text": Race(
        workloads.text50k,
        50_000,
        "--l2 1",
        "scikit-learn Newton-CG",
        lambda p: peers.logistic(p, "newton-cg", 1e-6),
        1.5,
    ),
    "lasso-text": Race(
        workloads.text50k, 50_000, "--l1 0.5 --no-intercept", "LIBLINEAR", lambda p: peers.lasso(p, 0.5), 1.5
    ),
    # The next two peers report a primal and penalise the intercept, so their objectives agree less closely.
    "linear-text": Race(
        workloads.text50k,
        50_000,
        "--kernel linear --optimizer cd --tol 0.01",
        "LIBLINEAR",
        lambda p: peers.liblinear_hinge(*peers.vectors(p), 0.01),
        1,
        1e-3,
    ),
    "weighted-degree": Race(
        workloads.sites141,
        20_000,
        "--kernel weighted-degree --length 8",
        "LIBLINEAR on k-mers",
        lambda p: peers.liblinear_on_kmers(p, 8, positional=True),
        3,
        0.01,
    ),
    "spectrum": Race(
        workloads.motifs300,
        10_000,
        "--kernel spectrum --length 6",
        "oneDAL on k-mers",
        lambda p: peers.onedal_on_spectrum(p, 6),
        5,
        1e-4,
    ),
    # Problems on which pair steps alone zigzag.
    "linear-spam": Race(
        spam, 4_601, "--kernel linear -C 100", "NumPy interior point", lambda p: peers.interior_point(p, 100), 1.5
    ),
    "linear-tall": Race(
        workloads.tall100,
        200_000,
        "--kernel linear -C 10",
        "NumPy interior point",
        lambda p: peers.interior_point(p, 10),
        2,
    ),
    "rbf-high-c": Race(
        spam,
        4_601,
        "--kernel rbf -C 32768 --gamma 0.0005",
        "LIBSVM in scikit-learn",
        lambda p: peers.hard_kernel(p, 32768, kernel="rbf", gamma=0.0005),
        12,
        1e-3,
    ),
    "poly-spam": Race(
        spam,
        4_601,
        "--kernel poly --degree 3 -C 10",
        "LIBSVM in scikit-learn",
        lambda p: peers.hard_kernel(p, 10, kernel="poly", degree=3, gamma=1, coef0=1),
        20,
        1e-3,
    ),
    "grid": Race(
        spam_in_folds,
        4_601,
        "--kernel rbf -C 0.1,1,10,100,1000 --gamma 0.001,0.004,0.016,0.064 --scale none --fold-column fold",
        "scikit-learn on shared matrices",
        lambda p: peers.rbf_grid(p, [0.1, 1, 10, 100, 1000], [0.001, 0.004, 0.016, 0.064]),
        10,
        2e-4,
        "cv",
        "best.auroc",
    ),
    "letter26-svm": Race(
        letter26,
        20_000,
        "--kernel rbf -C 10 --gamma 0.05",
        "LIBSVM in scikit-learn",
        lambda p: peers.one_against_one(p, 10, 0.05),
        5,
        1e-3,
        figure="train.accuracy",
    ),
    "letter26-softmax": Race(letter26, 20_000, "--l2 1", "scikit-learn Newton-CG", peers.softmax, 4),
}


def data_file(race: Race, seed: int, scale: float) -> Path:
    rows = round(race.rows * scale)
    path = Path(tempfile.gettempdir(), "marginscope-bench", f"{race.make.__name__}-{rows}-{seed}")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(".partial")
        with partial.open("w") as file:
            file.writelines(race.make(np.random.default_rng(seed), rows))
        partial.rename(path)
    return path


def ours(program: str, path: Path, race: Race) -> peers.Result:
    """All of the process's time but reading the file counts, so that no work can hide outside the fit."""
    command = [program, race.command, str(path), *race.flags.split(), "--json"]
    wall, output = peers.timed(lambda: subprocess.run(command, capture_output=True, check=True).stdout)
    report = json.loads(output)
    figure = report
    for key in race.figure.split("."):
        figure = figure[key]
    return wall - (0 if race.command == "cv" else report["seconds"]["read"]), figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("races", nargs="*", help=", ".join(RACES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the generated rows")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    all_hold = True
    real = (letter, letter26, mnist, spam, spam_in_folds)
    usual = [name for name, race in RACES.items() if race.make not in real or LARGE.is_dir()]
    for name in args.races or usual:
        race = RACES[name]
        path = data_file(race, args.seed, args.scale)
        mine, theirs = zip(*((ours(args.program, path, race), race.peer(path)) for _ in range(args.repeats)))
        (seconds, objective), (peer_seconds, peer_objective) = min(mine), min(theirs)
        ratio, apart = peer_seconds / seconds, abs(objective / peer_objective - 1)
        holds = ratio >= race.target and apart <= race.within
        all_hold &= holds
        print(
            f"{name}: {ratio:.1f}x {race.peer_name} (target {race.target}x; {seconds:.2f} s against {peer_seconds:.2f} s;"
            f" objectives {apart:.0e} apart){'' if holds else ' FALLS SHORT'}",
            flush=True,
        )
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
