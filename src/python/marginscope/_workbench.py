"""The workbench, from a Python prompt."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import _core, _settings, _tables
from ._model import Model

# The workbench takes over the keys and the signals for good, so it gets a process of its own.
_CHILD = """
import json, signal, sys
sys.path.insert(0, sys.argv[1])
from marginscope import _core
signal.signal(signal.SIGINT, signal.SIG_DFL)
file, is_temporary, settings, out = json.loads(sys.argv[2])
try:
    sys.exit(_core.explore(file, is_temporary, [tuple(setting) for setting in settings], out))
except ValueError as error:
    with open(out + ".error", "w", encoding="utf-8") as report:
        report.write(str(error))
    sys.exit(1)
"""

_INTERRUPTED = 130


def explore(X: Any, y: Any = None, *, sample_weight: Any = None, **settings: Any) -> Model:
    """Opens the workbench in this terminal, and on quitting returns the model at the step that is shown.

    The arguments are those of ``Run``. The work is saved as usual, with its data, for ``marginscope resume``.
    """
    training = _tables.training(X, y, sample_weight)
    given = _settings.given(training.settings | settings)
    if isinstance(training.file, bytes):
        # Bad input is an exception here, and not a message on the screen.
        _core.Run(training.file, given)
    sys.stdout.flush()
    with tempfile.TemporaryDirectory(prefix="marginscope-") as folder:
        out = Path(folder, "model.json")
        file = training.file
        if isinstance(file, bytes):
            Path(folder, "data").write_bytes(file)
            file = Path(folder, "data")
        request = json.dumps([os.fspath(file), file is not training.file, given, str(out)])
        home = str(Path(__file__).parent.parent)
        code = subprocess.run([sys.executable, "-I", "-c", _CHILD, home, request], check=False).returncode
        if out.exists():
            return Model(_core.Model.load(out), training.labels)
        if (report := Path(f"{out}.error")).exists():
            raise ValueError(report.read_text(encoding="utf-8"))
    if code == _INTERRUPTED:
        raise KeyboardInterrupt
    raise ValueError(f"the workbench ended with no model, and with exit code {code}.")
