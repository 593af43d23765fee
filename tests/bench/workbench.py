"""The workbench in a 120x40 pseudo-terminal: bytes on the wire, and the time from a key to its effect.

Words after the program are put before it on its command line, as in: workbench.py PROGRAM ssh -tt HOST
"""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyte
from compare import RACES, data_file

PROGRAM, PREFIX = str(Path(sys.argv[1]).resolve()), sys.argv[2:]
QUERY, ANSWER = b"\x1b[6n", b"\x1b[1;1R"


class Session:
    def __init__(self, terminal: int) -> None:
        self.terminal, self.received = terminal, 0
        self.screen = pyte.Screen(120, 40)
        self.stream = pyte.ByteStream(self.screen)

    def read(self, seconds: float) -> float:
        """Takes in what comes within the time, and returns when it came."""
        ready = select.select([self.terminal], [], [], seconds)[0]
        came = time.perf_counter()
        if ready:
            chunk = os.read(self.terminal, 1 << 16)
            # Emulating is slow, so the whole frame is taken in and timed first.
            while not chunk.endswith(b"\x1b[?2026l") and select.select([self.terminal], [], [], 0.05)[0]:
                chunk += os.read(self.terminal, 1 << 16)
                came = time.perf_counter()
            self.received += len(chunk)
            os.write(self.terminal, ANSWER * chunk.count(QUERY))
            self.stream.feed(chunk)
        return came

    def text(self) -> str:
        return "\n".join("".join(self.screen.buffer[y][x].data for x in range(120)) for y in range(40))

    def press(self, keys: str, pattern: str) -> float:
        """Seconds until the bytes that make the screen match have come."""
        began = came = time.perf_counter()
        os.write(self.terminal, keys.encode())
        while not re.search(pattern, self.text()):
            if came - began > 60:
                raise TimeoutError(f"no /{pattern}/ in\n{self.text()}")
            came = self.read(1)
        return came - began

    def watch(self, seconds: float) -> float:
        """Bytes a second."""
        before, end = self.received, time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)
        return (self.received - before) / seconds


@contextmanager
def opened(arguments: str) -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as folder:
        settings = f"XDG_STATE_HOME={folder} XDG_CONFIG_HOME={folder} LC_ALL=C.UTF-8 COLORTERM=truecolor"
        pid, terminal = pty.fork()
        if pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
            command = [*PREFIX, "env", *settings.split(), "TERM=xterm-256color", PROGRAM, *arguments.split()]
            os.execvp(command[0], command)
        try:
            yield Session(terminal)
        finally:
            os.close(terminal)
            os.waitpid(pid, 0)
            time.sleep(1.5 if PREFIX else 0)


def report(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {1000 * np.median(seconds):.0f} ms, worst {1000 * max(seconds):.0f} ms", flush=True)


def step_of(session: Session) -> int:
    return int(re.findall(r"· step (\d+)", session.text())[0])


def toggle_help(session: Session) -> list[float]:
    seconds = []
    for _ in range(8):
        for pattern in ("Esc close", r"\? help"):
            seconds.append(session.press("?", pattern))
            session.watch(0.02)
    return seconds


def wire() -> None:
    spiral = "spiral -C 1e5 --gamma 0.05"
    crawl = "breast-cancer --optimizer gd --l2 0.001 --tol 1e-12 --max-steps 1e9"
    pictures = [(spiral, name) for name in ("boundary", "pair", "kkt", "features")]
    for data, name in [*pictures, (crawl, "landscape"), (crawl, "loss")]:
        with opened(f"{data} --background dark") as session:
            session.press("", "step 0")
            session.press(f":picture {name}\r", r"\? help")
            session.watch(0.5)
            idle = session.watch(2)
            session.press(" ", "running")
            most = max(session.watch(2) for _ in range(5)) / 1000
            print(f"{name}: {idle:.0f} B/s idle, and at most {most:.1f} KB/s over two seconds when running", flush=True)


def diagrams() -> None:
    for flags, names in [("--optimizer gd", ("landscape", "loss")), ("-C 1", ("pair", "kkt", "features"))]:
        with opened(f"{data_file(RACES['rbf-dense50'], 0, 2.5)} {flags} --background dark") as session:
            session.press("", "step 0")
            seconds = []
            for command in [*(f"picture {name}" for name in names), "derive"]:
                session.press(f":{command}\r", r"\? help")
                session.watch(1)
                for _ in range(8):
                    seconds.append(session.press("n", f"step {step_of(session) + 1} "))
                    session.watch(0.3)
            report(f"a step under a diagram or the derivation, on 50,000 rows with {flags}", seconds)


def large() -> None:
    with opened(f"{data_file(RACES['logistic-dense'], 0, 1)}") as session:
        session.press("", "reading")
        report("a key while a 200,000-row file loads", toggle_help(session)[:8])
    with opened(f"{data_file(RACES['rbf-dense50'], 0, 2.5)} -C 100") as session:
        session.press("", "step 0")
        session.press("f", r"running · step \d{4}")
        report("a key while a 50,000-row SVM trains", toggle_help(session))
    path, flags = data_file(RACES["rbf-dense50"], 0, 1), RACES["rbf-dense50"].flags
    finishes, trains = [], []
    for _ in range(31):
        done = subprocess.run([PROGRAM, "train", path, *flags.split(), "--json"], capture_output=True, check=True)
        trains.append(json.loads(done.stdout)["seconds"]["fit"])
        with opened(f"{path} {flags}") as session:
            session.press("", "step 0")
            session.watch(1)
            # Emulating the screen would take a core from the solver, so the bytes are only searched.
            began, seen = time.perf_counter(), b""
            os.write(session.terminal, b"f")
            while b"converged" not in seen:
                chunk = os.read(session.terminal, 1 << 16)
                os.write(session.terminal, ANSWER * chunk.count(QUERY))
                seen += chunk
            finishes.append(time.perf_counter() - began)
    print(f"f takes {np.median(np.divide(finishes, trains)):.2f} times as long as train, in the median pair")


def pairs() -> None:
    rng = np.random.default_rng(0)
    y = rng.integers(0, 26, 40_000)
    x = rng.standard_normal((26, 16))[y] + 1.5 * rng.standard_normal((len(y), 16))
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.c_[x, y], "%.4g")
        with opened(f"{file.name} --label 17 -C 100") as session:
            session.press("", "step 0")
            session.press("f", r"running · step \d")
            report("a key while the 325 pairs of 26 classes train", toggle_help(session))


def step_back() -> None:
    rng = np.random.default_rng(0)
    x = rng.random((20_000, 8)) - 0.5
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.c_[x, x[:, 0] * x[:, 1] + 0.1 * (rng.random(len(x)) - 0.5) > 0], fmt="%.5f")
        with opened(f"{file.name} -C 1000") as session:
            session.press("", "step 0")
            session.press(":goto 1000000\r", "step 1000000")
            seconds = []
            for _ in range(10):
                session.watch(0.3)
                seconds.append(session.press("b", f"step {step_of(session) - 1} "))
            report("a step back from a million on 20,000 rows", seconds)


def refit() -> None:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((500, 2))
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.c_[x, x[:, 0] * x[:, 1] + 0.3 * rng.standard_normal(500) > 0], fmt="%.4f")
        with opened(f"{file.name} -C 0.1") as session:
            session.press("", "step 0")
            session.press("fjjj", "converged")
            seconds = []
            for key in "llllllhhhhhh":
                session.watch(0.2)
                seconds.append(session.press(key, rf"converged · step (?!{step_of(session)} )\d"))
            report("a change of C on 500 rows, refitted and redrawn", seconds)


if __name__ == "__main__":
    wire()
    diagrams()
    large()
    pairs()
    step_back()
    refit()
