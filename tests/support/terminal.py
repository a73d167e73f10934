"""`querent shell` on a pseudo-terminal, read through a terminal emulator as a person would see it."""

import re

import pexpect
import pyte

from support.program import BINARY

CTRL_C, UP, DOWN, LEFT = "\x03", "\x1b[A", "\x1b[B", "\x1b[D"
# The shell asks for bracketed paste each time that it begins to read.
READING = "\x1b[?2004h"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


class Terminal:
    def __init__(self, querent, *options, rows=40, env=None):
        self.screen = pyte.Screen(120, rows)
        self.stream = pyte.Stream(self.screen)
        environment = {**querent.env, "TERM": "xterm", "PAGER": "cat", "EDITRC": "/dev/null", **(env or {})}
        # libedit never frees the names of the functions that are added to it.
        environment["LSAN_OPTIONS"] = "detect_leaks=0"
        self.process = pexpect.spawn(
            str(BINARY), ["shell", *options], env=environment, encoding="utf-8", dimensions=(rows, 120)
        )
        self.process.delaybeforesend = None
        self.process.logfile_read = self
        self.send = self.process.send

    def write(self, text):
        self.stream.feed(text)

    def flush(self):
        pass

    def __enter__(self):
        self.until(READING)
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    def until(self, text):
        """What is printed before `text`, without escape sequences."""
        self.process.expect_exact(text)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", self.process.before)

    def enter(self, keys, end="\r"):
        """Types, and gives what is printed until the shell reads again."""
        self.send(keys + end)
        return self.until(READING)

    def lines(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def shows(self, ending):
        """Waits until the screen ends so."""
        while not self.lines().endswith(ending):
            try:
                self.process.read_nonblocking(4096, timeout=20)
            except pexpect.TIMEOUT:
                raise AssertionError(f"no {ending!r} at the end of:\n{self.lines()}") from None

    def status(self):
        self.process.expect(pexpect.EOF)
        return self.process.wait()
