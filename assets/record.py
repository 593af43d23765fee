"""Records the manual's pictures from the running program.

    cargo build --release && python3 assets/record.py

It needs tmux, Pillow and the DejaVu Sans Mono font.
"""

import time
from pathlib import Path

from PIL import Image
from terminal import Terminal, running

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "target/release/marginscope"

# A key or a command, what the screen must then show, and how many milliseconds the frame stays.
STORY = [
    *[("n", f"step {step} ", 450) for step in range(1, 5)],
    ("e", "difference", 1500),
    (":picture landscape", "Landscape", 900),
    *[("N", f"step {step} ", 800) for step in (14, 24)],
    ("f", "converged", 700),
    ("p", "Pinned", 500),
    (":set optimizer newton", "converged", 100),
    ("r", "step 0", 500),
    *[("n", f"step {step} ", 550) for step in range(1, 7)],
    ("D", "Derivation", 2500),
    ("1", "Landscape", 100),
    ("m", "step 0", 400),
    *[("n", f"step {step} ", 900) for step in range(1, 4)],
    ("g", "KKT", 700),
    *[("N", f"step {step} ", 500) for step in (13, 23, 33)],
    ("f", "converged", 1200),
    (":open rings", "120 rows", 100),
    (":set kernel poly", "poly", 100),
    (":set degree 2", "→ 2", 400),
    ("f", "converged", 1500),
    (":picture features", "x1²", 3000),
]


def play(terminal: Terminal, key: str, pattern: str) -> None:
    if key.startswith(":"):
        terminal.press("-l", key + "\r")
    else:
        terminal.press(key)
    terminal.wait_for(pattern)
    time.sleep(0.3)


def animation() -> None:
    with running(f"{PROGRAM} --background dark", 140, 40) as terminal:
        terminal.wait_for("step 0")
        frames = []
        for key, pattern, _ in STORY:
            play(terminal, key, pattern)
            frames.append(terminal.picture().quantize(64, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    durations = [duration for *_, duration in STORY]
    frames[0].save(HERE / "workbench.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def landscape() -> None:
    with running(f"{PROGRAM} --background dark", 100, 28) as terminal:
        terminal.wait_for("step 0")
        for key, pattern in [("f", "converged"), ("p", "Pinned"), (":set optimizer newton", "newton"), ("r", "step 0")]:
            play(terminal, key, pattern)
        play(terminal, ":goto 5", "step 5")
        play(terminal, ":picture landscape", "close up")
        terminal.picture().save(HERE / "landscape.png")


def splice_sites() -> None:
    with running(f"{PROGRAM} splice", 80, 24) as terminal:
        terminal.wait_for("step 0")
        terminal.press("f")
        terminal.wait_for("converged")
        terminal.press("5")
        terminal.wait_for("GT@31")
        time.sleep(0.5)
        terminal.picture().save(HERE / "splice.png")


if __name__ == "__main__":
    animation()
    landscape()
    splice_sites()
