"""The workbench at 160x48 behind a slow link that buffers without limit, as SSH does: how long a pause takes to show."""

import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import tempfile
import termios
import time
from collections import deque
from pathlib import Path

import pyte

PROGRAM = str(Path(sys.argv[1]).resolve())
COLUMNS, ROWS = 160, 48
BYTES_A_SECOND = 64_000 / 8
ROUND_TRIP = 0.3
PACKET = 256
AIM = 1.5
FRAME_START, FRAME_END = b"\x1b[?2026h", b"\x1b[?2026l"


class Wire:
    """One direction of the link."""

    def __init__(self) -> None:
        self.packets: deque[tuple[float, bytes]] = deque()
        self.free_at = 0.0

    def send(self, data: bytes) -> None:
        for start in range(0, len(data), PACKET):
            packet = data[start : start + PACKET]
            self.free_at = max(self.free_at, time.perf_counter()) + len(packet) / BYTES_A_SECOND
            self.packets.append((self.free_at + ROUND_TRIP / 2, packet))

    def arrived(self) -> bytes:
        data = b""
        while self.packets and self.packets[0][0] <= time.perf_counter():
            data += self.packets.popleft()[1]
        return data


class Remote:
    """A terminal at the far end of the link. It shows a frame only once the whole of it has come."""

    def __init__(self, terminal: int) -> None:
        self.terminal, self.down, self.up = terminal, Wire(), Wire()
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.screen.write_process_input = lambda answer: self.up.send(answer.encode())
        self.stream = pyte.ByteStream(self.screen)
        self.tail, self.status = b"", ""

    def relay(self) -> None:
        if select.select([self.terminal], [], [], 0.002)[0]:
            self.down.send(os.read(self.terminal, 1 << 16))
        os.write(self.terminal, self.up.arrived())
        *frames, rest = (self.tail + self.down.arrived()).split(FRAME_END)
        outside, start, unfinished = rest.partition(FRAME_START)
        # A last ESC may be the start of a frame.
        cut = len(outside) if start or b"\x1b" not in outside[-8:] else outside.rindex(b"\x1b")
        self.tail = outside[cut:] + start + unfinished
        if whole := b"".join(frames) + outside[:cut]:
            self.stream.feed(whole)
            self.status = "".join(self.screen.buffer[ROWS - 2][x].data for x in range(COLUMNS))

    def press(self, keys: str, words: str) -> float:
        """Seconds until the screen shows the words."""
        began = time.perf_counter()
        self.up.send(keys.encode())
        while words not in self.status:
            self.relay()
            if time.perf_counter() - began > 60:
                raise TimeoutError(f"no {words} in {self.status}")
        return time.perf_counter() - began

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.relay()


def pauses(arguments: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        pid, terminal = pty.fork()
        if pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
            look = {"LC_ALL": "C.UTF-8", "COLORTERM": "truecolor", "TERM": "xterm-256color"}
            os.execve(PROGRAM, [PROGRAM, *arguments.split()], look | {"XDG_STATE_HOME": folder, "HOME": folder})
        remote, seconds = Remote(terminal), []
        remote.press("", "step 0")
        for running in (8, 3.1, 4.3, 2.6, 5.9):
            remote.press("r", "step 0")
            remote.watch(3)
            remote.press(" ", "running")
            remote.watch(running)
            seconds.append(remote.press(" ", "paused"))
        os.close(terminal)
        os.waitpid(pid, 0)
    return seconds


if __name__ == "__main__":
    for arguments in (
        "spiral -C 1e5 --gamma 0.05 --background dark",
        "breast-cancer --kernel linear -C 1e5 --scale none --leaps false",
    ):
        seconds = pauses(arguments)
        print(
            f"a pause on {arguments}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s (aim {AIM})"
        )
