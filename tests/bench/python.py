#!/usr/bin/env python3
"""Times the Python package beside the command, and Parquet beside CSV. The package must be installed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import compare
import numpy as np
import pandas as pd
from marginscope import SVC
from sklearn.datasets import load_svmlight_file


def race_of_fits(program: str) -> bool:
    race = compare.RACES["rbf-dense50"]
    path = compare.data_file(race, 0, 1)
    x, y = load_svmlight_file(path)
    x = x.toarray()
    of_python, of_command = [], []
    for _ in range(7):
        began = time.perf_counter()
        SVC(C=10, gamma=0.02).fit(x, y)
        of_python.append(time.perf_counter() - began)
        report = subprocess.run(
            [program, "train", path, *race.flags.split(), "--json"], capture_output=True, check=True
        )
        of_command.append(json.loads(report.stdout)["seconds"]["fit"])
    ratio = min(of_python) / min(of_command)
    print(
        f"SVC.fit: {ratio:.2f}x the command's fit (at most 1.1x; {min(of_python):.2f} s against {min(of_command):.2f} s)"
    )
    return ratio <= 1.1


def reading(program: str, path: Path) -> tuple[float, float]:
    """The seconds that `info` takes, and its peak in MiB."""
    began = time.perf_counter()
    # A child's peak counts its parent's memory at the fork, so a small parent comes between.
    timed = subprocess.run(["time", "-f", "%M", program, "info", path], capture_output=True, check=True, text=True)
    return time.perf_counter() - began, int(timed.stderr.split()[-1]) / 1024


def race_of_readers(program: str) -> bool:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200_000, 100)).round(5)).add_prefix("f").assign(label=np.arange(200_000) % 2)
    all_hold = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        table.to_csv(path, index=False)
        csv_seconds, csv_peak = min(reading(program, path) for _ in range(3))
        for codec in ["snappy", "zstd", "gzip"]:
            table.to_parquet(path, compression=codec, index=False)
            seconds, peak = min(reading(program, path) for _ in range(3))
            print(
                f"Parquet, {codec}: {csv_seconds / seconds:.1f}x as fast as CSV, in {peak:.0f} MiB against {csv_peak:.0f}"
            )
            all_hold &= seconds < csv_seconds and peak <= 1.02 * csv_peak
    return all_hold


if __name__ == "__main__":
    program = os.path.abspath(sys.argv[1])
    sys.exit(0 if race_of_fits(program) & race_of_readers(program) else 1)
