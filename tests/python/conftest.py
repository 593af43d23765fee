import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

DATASETS = Path(__file__).parents[2] / "datasets"


@pytest.fixture
def bundled():
    """A bundled table's features and labels, without the rows that have gaps."""

    def read(name):
        table = pd.read_csv(DATASETS / f"{name}.csv").dropna()
        return table.drop(columns="label").select_dtypes("number"), table["label"].to_numpy()

    return read


@pytest.fixture
def promoters():
    records = [record.split("\n", 1) for record in (DATASETS / "promoters.fasta").read_text().split(">")[1:]]
    return [letters.replace("\n", "") for _, letters in records], [head.split("label=")[1] for head, _ in records]


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the installed command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        program = Path(sys.executable).with_name("marginscope")
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    return run
