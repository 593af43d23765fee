"""A kernel SVM's peak memory on awkward shapes, against its bound: the cache, three times the data as f64, and 100 MiB."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import workloads
from scale import train

CACHE_MIB = 16

# Random labels make nearly every row a support vector, which is the most that a model can hold.
SHAPES = [
    ("table", 12_000, 1_500, ["rbf --scale none", "rbf --scale maxabs", "poly --gamma 0.001"]),
    ("table", 2_000, 8_000, ["rbf --scale none", "linear --scale none -C 0.001"]),
    ("table", 400, 50_000, ["rbf --scale none", "rbf --holdout 0.05"]),
    ("table", 60, 99_000, ["rbf"]),
    ("table", 2_048, 5_000, ["rbf --probability", "rbf --probability --threads 8"]),
    ("table", 60_000, 2, ["rbf"]),
    ("classes", 20_000, 16, ["rbf", "rbf --probability --threads 8"]),
    ("dna", 10_000, 300, ["spectrum --length 8", "spectrum --length 20", "mixed-spectrum --length 12"]),
    ("dna", 10_000, 300, ["gkm --revcomp"]),
    ("dna", 2_048, 300, ["gkm --revcomp", "mismatch"]),
    ("dna", 2_048, 300, ["spectrum --length 5", "spectrum --length 6", "mixed-spectrum --length 20 --revcomp"]),
    ("dna", 500, 10_000, ["spectrum --length 7", "mixed-spectrum --length 14", "weighted-degree --length 20"]),
    ("dna", 4, 1_000_000, ["spectrum --length 16 --revcomp --threads 8"]),
]


def write(path: Path, kind: str, rows: int, width: int) -> None:
    rng = np.random.default_rng(0)
    y = rng.integers(0, 26, rows) if kind == "classes" else rng.random(rows) < 0.5
    if kind == "dna":
        path.write_text("".join(workloads.fasta_lines(rng.integers(0, 4, (rows, width)), y)))
    else:
        header = ",".join([*(f"x{column}" for column in range(width)), "label"])
        np.savetxt(path, np.c_[5 + rng.random((rows, width)), y], "%.4g", ",", header=header, comments="")


def main(program: str) -> int:
    all_hold = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        for kind, rows, width, kernels in SHAPES:
            write(path, kind, rows, width)
            bound = CACHE_MIB + 3 * 8 * rows * width / 2**20 + 100
            for kernel in kernels:
                report, peak = train(program, path, f"--kernel {kernel} --cache-mb {CACHE_MIB} --out {folder}/model")
                all_hold &= peak <= bound
                print(
                    f"{kind} {rows} x {width}, {kernel}: {peak:.0f} MiB of {bound:.0f} ({report['status']} in"
                    f" {report['seconds']['fit']:.1f} s){'' if peak <= bound else ' FALLS SHORT'}",
                    flush=True,
                )
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
