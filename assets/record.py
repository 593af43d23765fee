"""Records the README's pictures from the running program.

    cargo build --release && python3 assets/record.py

It needs tmux, Pillow and the DejaVu Sans Mono font.
"""

import time
from pathlib import Path

from PIL import Image
from terminal import running

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "target/release/marginscope"

# A key, what the screen must then show, and how many milliseconds the frame stays.
STORY = [
    *[("n", f"step {step} ", 450) for step in range(1, 5)],
    ("e", "difference", 1800),
    ("f", "converged", 1200),
    ("m", "step 0", 700),
    *[("n", f"step {step} ", 450) for step in range(1, 5)],
    *[("N", f"step {step} ", 450) for step in (14, 24, 34)],
    ("f", "converged", 1200),
    ("B", "paused", 700),
    ("f", "converged", 500),
    ("2", "most influential", 1500),
    ("x", "Removed row", 2500),
]


def animation() -> None:
    with running(f"{PROGRAM} --background dark", 120, 32) as terminal:
        terminal.wait_for("step 0")
        frames = []
        for key, pattern, _ in STORY:
            terminal.press(key)
            terminal.wait_for(pattern)
            time.sleep(0.2)
            frames.append(terminal.picture().quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    durations = [duration for *_, duration in STORY]
    frames[0].save(HERE / "workbench.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)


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
    splice_sites()
