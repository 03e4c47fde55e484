"""Running a user's command or function, which may hang, flood its output or leave children."""

import asyncio
import contextvars
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from subprocess import Popen
from time import monotonic
from typing import IO, Any, TypeVar

T = TypeVar("T")


def command_words(command: Any) -> Any:
    """A command that is given as one line, split as a shell would; any other value as it is."""
    if not isinstance(command, str):
        return command
    words = shlex.split(command)
    if {"&&", "||", "|", ";", ">", "<"} & set(words):
        raise ValueError("it runs without a shell; write [sh, -c, 'COMMAND'] to use one")
    return words


async def wait_for_exit(
    process: Popen[bytes], timeout: float, output: IO[bytes], most: int
) -> int | None:
    """The exit status, or None if the time ran out or `output` grew past `most` bytes first.

    The process needs a session of its own. However the wait ends, all of that session's group is
    killed; on Windows, only the process itself.
    """
    deadline = monotonic() + timeout
    try:
        while (status := process.poll()) is None:
            if monotonic() > deadline or size_of(output) > most:
                break
            await asyncio.sleep(0.01)
        return status
    finally:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def size_of(file: IO[bytes]) -> int:
    """The bytes in a file that another process writes, without moving its position."""
    return os.fstat(file.fileno()).st_size


async def in_thread(function: Callable[..., T], *args: Any) -> T:
    """Call a function in a thread of its own.

    asyncio's pool would cap `concurrency` at a few threads, and make Ctrl-C wait for stuck ones.
    """
    future: Future[T] = Future()

    def work() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(function(*args))
        except StopIteration:  # asyncio cannot carry this one, and would wait for ever.
            future.set_exception(RuntimeError("StopIteration"))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(future)
