"""The app on a pseudo-terminal: time to its first frame, and from a key to the next frame."""

import fcntl
import os
import pty
import re
import select
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from tests.benchmarks.timing import duration

FRAME_END = b"\x1b[?2026l"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("nothing")
Empty().run()
"""


class Terminal:
    def __init__(self, *arguments, **environment):
        self.side, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 36, 120, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"} | environment
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self.side)

    def until(self, wanted, patience=120):
        """The time at which the output holds this, or None if it goes quiet first."""
        seen = b""
        while wanted not in seen and wanted not in re.sub(rb"\x1b\[[0-9;]*m", b"", seen):
            if not select.select([self.side], [], [], patience)[0]:
                return None
            chunk = os.read(self.side, 1 << 16)
            if b"\x1b[?2026$p" in chunk:
                os.write(self.side, b"\x1b[?2026;2$y")
            seen = seen[-4000:] + chunk
        return time.perf_counter()

    def settle(self, quiet=0.06):
        self.until(b"\0", quiet)

    def latency(self, keys):
        times = []
        for key in keys:
            self.settle()
            pressed = time.perf_counter()
            os.write(self.side, key.encode())
            if drawn := self.until(FRAME_END, 1):
                times.append(drawn - pressed)
        return f"median {duration(statistics.median(times))}, 95% {duration(statistics.quantiles(times, n=20)[-1])}"


def first_frame(wanted, *arguments):
    times = []
    for _ in range(7):
        with Terminal(*arguments) as terminal:
            times.append(terminal.until(wanted) - terminal.started)
    return min(times)


def keys(name, source):
    with Terminal("-m", "tui", source) as terminal:
        terminal.until(b"Columns")
        time.sleep(3)
        walks = {
            "grid": ("\t", "j" * 40),
            "step": ("2", " " * 20),
            "outline": ("ag", "j" * 30),
            "cuts": ("3", "j" * 20),
            "k": ("4", "+-" * 10),
        }
        for what, (before, timed) in walks.items():
            os.write(terminal.side, before.encode())
            terminal.settle(1)
            print(f"| key to frame, {name}: {what} | {terminal.latency(timed)} |", flush=True)


def run(large=False):
    from tests.benchmarks.loading import write_table

    subprocess.run([sys.executable, "-m", "engine.warming"], check=True)
    print("\n| the app | time |\n| --- | --- |")
    empty, ours = first_frame(b"nothing", "-c", EMPTY_APP), first_frame(b"play-tennis", "-m", "tui")
    print(f"| first frame | {duration(ours)}, {ours / empty:.2f}x an empty Textual app's |")
    keys("noisy-circle", "noisy-circle")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if large:
            keys("1,000,000 rows", write_table(Path(folder) / "large.csv", 1_000_000))
        with Terminal("-m", "tui", "iris", NUMBA_CACHE_DIR=folder) as terminal:
            terminal.until(b"Hedgerow")
            os.write(terminal.side, b"2")
            taken = terminal.until(b"H(Y|X)") - terminal.started
            print(f"| first launch, nothing compiled, to iris's gains | {duration(taken)} |")
        # The helper that fills the cache outlives the app, and would slow whatever is timed next.
        while not any(Path(folder).glob("*/ready")):
            time.sleep(0.2)
