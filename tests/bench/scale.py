"""Reading speed beside scikit-learn, and how time and memory grow with the rows."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import peers
from compare import RACES, data_file
from sklearn.datasets import load_svmlight_file

# Runs a command from a small process, since a child's peak memory starts from its parent's.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


def train(program: str, path: Path, flags: str) -> tuple[dict[str, Any], float]:
    """The report, and the peak memory in MiB."""
    command = [sys.executable, "-c", MEASURE, program, "train", str(path), *flags.split(), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), int(done.stderr.split()[-1]) / 1024


def reading(program: str) -> None:
    times: dict[str, list[float]] = {"libsvm": [], "csv": []}
    for scale in (0.1, 1):
        sparse = data_file(RACES["logistic-dense"], 0, scale)
        peer_seconds, (x, y) = peers.timed(lambda path=sparse: load_svmlight_file(str(path)))  # type: ignore[misc]
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.csv")
            np.savetxt(table, np.c_[x.toarray(), y], fmt="%.5g", delimiter=",")
            for name, path in (("libsvm", sparse), ("csv", table)):
                runs = [train(program, path, "--max-steps 0") for _ in range(3)]
                seconds = min(report["seconds"]["read"] for report, _ in runs)
                times[name].append(seconds)
                peak = runs[0][1] / (8 * x.shape[0] * x.shape[1] / 2**20)
                print(f"{name} {x.shape}: {peer_seconds / seconds:.1f}x scikit-learn, peak {peak:.1f}x the f64 size")
    for name, (small, large) in times.items():
        print(f"{name}: ten times the rows takes {large / small:.1f} times as long")


def fitting(program: str) -> None:
    for name, scales in (("rbf-dense50", (0.25, 2.5)), ("logistic-dense", (0.1, 1)), ("weighted-degree", (0.25, 2.5))):
        for scale in scales:
            report, peak = train(program, data_file(RACES[name], 0, scale), RACES[name].flags)
            print(f"{name}, {report['rows']} rows: {report['seconds']['fit']:.2f} s, {peak:.0f} MiB")
    path, flags = data_file(RACES["rbf-dense50"], 0, 1), RACES["rbf-dense50"].flags
    for cache in (1024, 16):
        report, peak = train(program, path, f"{flags} --cache-mb {cache}")
        print(f"rbf-dense50, cache {cache} MiB: {report['seconds']['fit']:.2f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    reading(sys.argv[1])
    fitting(sys.argv[1])
