"""Fits the SVM over a wide range of C, kernels and scalings, and lists what does not converge and what is slowest.

usage: sweep.py PROGRAM [MORE DATA ...]
"""

import itertools
import json
import subprocess
import sys

BUNDLED = ["iris", "penguins", "breast-cancer", "sonar", "ionosphere"]
KERNELS = ["linear", "poly", "rbf"]
SCALES = ["standard", "none"]
COSTS = [f"1e{power}" for power in range(-3, 6)]
PATIENCE = 10


def main() -> int:
    program, *more = sys.argv[1:]
    cells = []
    for data, kernel, scale, cost in itertools.product(BUNDLED + more, KERNELS, SCALES, COSTS):
        words = [data, "--kernel", kernel, "--scale", scale, "-C", cost]
        done = subprocess.run(
            [program, "train", *words, "--max-seconds", str(PATIENCE), "--json"], capture_output=True, check=False
        )
        report = json.loads(done.stdout)
        cells.append((report["seconds"]["fit"], report["status"], report["steps"], " ".join(words)))
    cells.sort(reverse=True)
    for place, (seconds, status, steps, name) in enumerate(cells):
        if place < 8 or status != "converged":
            print(f"{seconds:6.2f} s  {status:11}  {steps:>10,} steps  {name}")
    statuses = [cell[1] for cell in cells]
    print(f"{statuses.count('converged')} of {len(cells)} converge, in {sum(cell[0] for cell in cells):.1f} s in all")
    return 0 if set(statuses) <= {"converged", "stalled"} else 1


if __name__ == "__main__":
    sys.exit(main())
