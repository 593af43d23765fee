"""Runs a program in a private tmux server, and renders its screen as a picture with its colours."""

import os
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 8
DARK: tuple[Colour, Colour] = ((220, 223, 228), (20, 20, 20))
LIGHT: tuple[Colour, Colour] = ((30, 32, 36), (252, 252, 252))
BASIC = (
    "000000 cd3131 0dbc79 c5a500 2472c8 bc3fbc 11a8cd e5e5e5 767676 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff"
)


@dataclass(frozen=True)
class Style:
    ink: Colour | None = None
    paper: Colour | None = None
    bold: bool = False
    faint: bool = False
    reverse: bool = False


@dataclass
class Terminal:
    socket: str

    def tmux(self, *words: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def wait_for(self, pattern: str, seconds: float = 30) -> None:
        deadline = time.monotonic() + seconds
        while not re.search(pattern, screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                raise TimeoutError(f"no /{pattern}/ on the screen:\n{screen}")
            time.sleep(0.02)

    def picture(self, colours: tuple[Colour, Colour] = DARK) -> Image.Image:
        width, height = map(int, self.tmux("display", "-p", "#{pane_width} #{pane_height}").split())
        return render(self.tmux("capture-pane", "-p", "-e", "-N"), width, height, colours)


@contextmanager
def running(command: str, width: int, height: int) -> Iterator[Terminal]:
    """Saves and preferences go to a scratch folder, so that the user's own are neither read nor touched."""
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(os.path.join(folder, "tmux"))
        setting = f"XDG_STATE_HOME={folder} XDG_CONFIG_HOME={folder} LC_ALL=C.UTF-8 COLORTERM=truecolor"
        terminal.tmux("new-session", "-d", "-x", str(width), "-y", str(height), f"env {setting} {command}; sleep 600")
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server")
            time.sleep(0.2)


def indexed(number: int) -> Colour:
    if number < 16:
        red, green, blue = bytes.fromhex(BASIC.split()[number])
    elif number < 232:
        red, green, blue = ((0, 95, 135, 175, 215, 255)[(number - 16) // place % 6] for place in (36, 6, 1))
    else:
        red = green = blue = 8 + 10 * (number - 232)
    return red, green, blue


def restyle(style: Style, sequence: str) -> Style:
    codes = iter(int(code or 0) for code in sequence.split(";"))
    for code in codes:
        if code in (38, 48):
            colour = indexed(next(codes)) if next(codes) == 5 else (next(codes), next(codes), next(codes))
            style = replace(style, ink=colour) if code == 38 else replace(style, paper=colour)
        elif 30 <= code <= 37 or 90 <= code <= 97:
            style = replace(style, ink=indexed(code % 10 + 8 * (code >= 90)))
        else:
            style = {
                0: Style(),
                1: replace(style, bold=True),
                2: replace(style, faint=True),
                7: replace(style, reverse=True),
                22: replace(style, bold=False, faint=False),
                27: replace(style, reverse=False),
                39: replace(style, ink=None),
                49: replace(style, paper=None),
            }.get(code, style)
    return style


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 15)


def draw_sign(draw: ImageDraw.ImageDraw, x: int, y: int, sign: str, ink: Colour, bold: bool) -> None:
    """Braille and blocks are drawn by hand, as terminals do, so that they fill their cells."""
    if "\u2800" <= sign <= "\u28ff":
        for bit, (column, row) in enumerate([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]):
            if ord(sign) >> bit & 1:
                left, top = x + 1 + 4.5 * column, y + 1 + 4.5 * row
                draw.rectangle((left, top, left + 1.5, top + 1.5), fill=ink)
    elif "▀" <= sign <= "█":
        eighths = (0, 4) if sign == "▀" else (8 - (ord(sign) - ord("▀")), 8)
        top, bottom = (y + CELL_HEIGHT * eighth / 8 for eighth in eighths)
        draw.rectangle((x, top, x + CELL_WIDTH - 1, bottom - 1), fill=ink)
    elif sign != " ":
        draw.text((x, y), sign, font=font(bold), fill=ink)


def render(screen: str, width: int, height: int, colours: tuple[Colour, Colour]) -> Image.Image:
    image = Image.new("RGB", (width * CELL_WIDTH + 2 * MARGIN, height * CELL_HEIGHT + 2 * MARGIN), colours[1])
    draw, style = ImageDraw.Draw(image), Style()
    for row, line in enumerate(screen.splitlines()):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for match in re.finditer(r"\x1b\[([0-9;]*)m|(.)", line):
            if (sign := match[2]) is None:
                style = restyle(style, match[1])
                continue
            ink, paper = style.ink or colours[0], style.paper or colours[1]
            if style.faint:
                ink = ((ink[0] + paper[0]) // 2, (ink[1] + paper[1]) // 2, (ink[2] + paper[2]) // 2)
            if style.reverse:
                ink, paper = paper, ink
            span = CELL_WIDTH * (2 if unicodedata.east_asian_width(sign) in "WF" else 1)
            draw.rectangle((x, y, x + span - 1, y + CELL_HEIGHT - 1), fill=paper)
            draw_sign(draw, x, y, sign, ink, style.bold)
            x += span
    return image
