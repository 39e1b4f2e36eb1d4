"""A child process that is always stopped, however its owner ends."""

import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from model.errors import TanpriError

LOOPBACK = "127.0.0.1"
_START_TIMEOUT_SECONDS = 180


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.log = name, log
        self._command, self._environment = command, environment
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        assert self.process
        return self.process.pid

    def start(self) -> None:
        with self.log.open("ab") as log:
            # In a session of its own, Ctrl-C does not reach it: its owner stops it in order.
            self.process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._environment,
                start_new_session=True,
            )

    def stop(self, grace_seconds: float = 0) -> int | None:
        """Sends SIGTERM if there is any grace, then SIGKILL. Returns the exit status."""
        if self.process is None:
            return None
        try:
            if grace_seconds:
                self.process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    self.process.wait(grace_seconds)
        finally:
            self.process.kill()
        return self.process.wait()

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def check(self) -> None:
        if self.process and self.process.poll() is not None:
            last_line = self.output().strip().rpartition("\n")[2]
            raise TanpriError(f"{self.name} stopped: {last_line.removeprefix('tanpri: ')}")

    def wait_until(
        self, is_ready: Callable[[], bool], seconds: float = _START_TIMEOUT_SECONDS
    ) -> None:
        deadline = time.monotonic() + seconds
        while not is_ready():
            self.check()
            if time.monotonic() > deadline:
                raise TanpriError(f"{self.name} was not ready after {seconds:g} seconds")
            time.sleep(0.1)

    def wait_for_output(self, text: str, seconds: float = _START_TIMEOUT_SECONDS) -> None:
        self.wait_until(lambda: text in self.output(), seconds)


def claim_port(port: int = 0) -> int:
    """Returns `port` if it is free, or any free port for 0."""
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise TanpriError(f"port {port} is in use or not allowed: choose another") from error


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def interrupt_on_signals() -> None:
    """Makes SIGTERM and a closed terminal unwind as Ctrl-C does, and only the first of them."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)
