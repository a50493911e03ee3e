"""Runs tests in a fork of a runner that has loaded them: see `TrialRequest` in protocol/mutants.ts."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from importlib.util import cache_from_source
from os import _exit, write  # bound now, because tests patch these
from time import monotonic, sleep
from typing import Any

from assay_mutate.patching import Patcher

_POLL_SECONDS = 0.002
# For a test that hangs to tear its fixtures down.
_TEARDOWN_SECONDS = 0.5

Test = dict[str, Any]
# It takes the request, says which test it starts, and gives how the tests ended.
RunTests = Callable[[dict[str, Any], Callable[[Test], None]], str]


def serve(folder: str, run_tests: RunTests) -> None:
    can_fork = sys.platform != "win32" and not any(map(_may_be_needed, threading.enumerate()))
    _answer(folder, 0, {"ended": "passed" if can_fork else "refused"})
    patcher = Patcher()
    number = 1
    while can_fork and (request := _await(os.path.join(folder, f"ask-{number}")))["tests"]:
        _answer(folder, number, _in_fork(request, patcher, run_tests))
        number += 1


def _may_be_needed(thread: threading.Thread) -> bool:
    """A fork lacks the other threads. That of pytest-rerunfailures only serves xdist workers."""
    module = getattr(getattr(thread, "_target", None), "__module__", None) or ""
    return thread is not threading.main_thread() and module != "pytest_rerunfailures"


def tests_named(request: dict[str, Any], known: list[tuple[str, Any, Any]]) -> list[Any]:
    """Of the `known` files, names and tests, in their order. None at all if one that the request names is not there."""
    wanted, ignored = ({(each["file"], each.get("name")) for each in request[key]} for key in ("tests", "ignored"))
    chosen = [(file, name, test) for file, name, test in known if (file, name) in wanted or (file, None) in wanted]
    found = {(file, each) for file, name, _ in chosen for each in (name, None)}
    return [test for file, name, test in chosen if (file, name) not in ignored] if wanted <= found else []


def _await(path: str) -> dict[str, Any]:
    while not os.path.exists(path):
        sleep(_POLL_SECONDS)
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def _answer(folder: str, number: int, answer: dict[str, Any]) -> None:
    with open(os.path.join(folder, f"answer-{number}"), "w", encoding="ascii") as file:
        json.dump(answer, file)


def _in_fork(request: dict[str, Any], patcher: Patcher, run_tests: RunTests) -> dict[str, Any]:
    # Python would trust the bytecode of a file with the same size, written in the same second.
    for source in request["sources"]:
        with contextlib.suppress(OSError):
            os.remove(cache_from_source(source))
    mutant = request.get("mutant")
    patch = patcher.prepare(mutant["file"], mutant["line"], mutant["probe"]) if mutant else []
    if patch is None:
        return {"ended": "refused"}
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        _be_child(request, patch, run_tests, writing)
    os.close(writing)
    answer: dict[str, Any] = {}
    with open(reading, "rb", buffering=0) as pipe:
        if not _follow(pipe, answer, request["seconds"]):
            answer["ended"] = "hung"
            os.kill(child, signal.SIGINT)
            _follow(pipe, {}, _TEARDOWN_SECONDS)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    # A fork that dies says nothing of what a new process would do.
    return {"ended": "refused", **answer}


def _be_child(request: dict[str, Any], patch: list[Any], run_tests: RunTests, pipe: int) -> None:
    own, encode = os.getpid(), json.JSONEncoder().encode
    process_id = os.getpid

    def say(news: dict[str, Any]) -> None:
        if process_id() == own:  # and not a fork that a test made
            write(pipe, (encode(news) + "\n").encode())

    try:
        for function, code in patch:
            function.__code__ = code
        say({"ended": run_tests(request, lambda test: say({"test": test}))})
    finally:
        _exit(0)


def _follow(pipe: Any, answer: dict[str, Any], seconds: float) -> bool:
    """Whether the fork came to its end in time."""
    deadline, rest = monotonic() + seconds, b""
    while "ended" not in answer:
        if not select.select([pipe], [], [], max(deadline - monotonic(), 0))[0]:
            return False
        received = pipe.read(65536)
        if not received:
            break
        *lines, rest = (rest + received).split(b"\n")
        for line in lines:
            answer.update(json.loads(line))
    return True
