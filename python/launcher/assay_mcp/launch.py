"""The `assay` command. It runs at every start, so it imports as little as it can."""

from __future__ import annotations

import os
import sys

from assay_mcp.node import NoNodeError, find_node

_SCRIPT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "node_modules", "assay-mcp", "dist", "assay.js")


def command(env: dict[str, str]) -> list[str]:
    """The words that start Assay. The pytest plugin calls this. Raises NoNodeError."""
    return [find_node(env), _SCRIPT]


def main() -> None:
    args = sys.argv[1:]
    env = _without_tool_environment(_variables_as_given())
    try:
        words = [*command(env), *args]
        if sys.platform == "win32":
            sys.exit(_run_as_child(words, env))
        os.execve(words[0], words, env)
    except NoNodeError as error:
        _fail(str(error), args)
    except OSError as error:
        _fail(f"Assay's Node could not be started: {error}", args)


def _variables_as_given() -> dict[str, str]:
    """In the C locale, Python sets LC_CTYPE (PEP 538). Until 3.15, UTF-8 mode that nobody asked for shows that."""
    env = dict(os.environ)
    is_c_locale = sys.flags.utf8_mode and "PYTHONUTF8" not in env and sys.version_info < (3, 15)
    if is_c_locale and not env.get("LC_ALL") and env.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8"):
        del env["LC_CTYPE"]
    return env


def _without_tool_environment(env: dict[str, str]) -> dict[str, str]:
    """uvx puts Assay's own environment first on PATH, where its Python would be taken for the project's."""
    first, _, rest = env.get("PATH", "").partition(os.pathsep)
    prefix = os.path.realpath(sys.prefix)
    is_first = os.path.isabs(first) and os.path.realpath(os.path.dirname(first)) == prefix
    is_activated = "VIRTUAL_ENV" in env and os.path.realpath(env["VIRTUAL_ENV"]) == prefix
    # One that `uv tool install` made, and one in uv's cache.
    marks = ("uv-receipt.toml", "../../CACHEDIR.TAG")
    is_for_tool = any(os.path.exists(os.path.join(prefix, mark)) for mark in marks)
    return {**env, "PATH": rest} if is_first and is_for_tool and not is_activated else env


def _run_as_child(words: list[str], env: dict[str, str]) -> int:
    """Windows has no exec. Its console sends Ctrl+C and Ctrl+Break to Node too, so this process only waits."""
    import signal
    import subprocess

    for name in ("SIGINT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    return subprocess.call(words, env=env)


def _fail(message: str, args: list[str]) -> None:
    print(message, file=sys.stderr)
    if args[:1] != ["hook"]:
        sys.exit(2)
    # A hook always exits 0, since a client takes 2 as an order to hold the agent.
    import json

    print(json.dumps({"systemMessage": f"Assay: Nothing was checked. {message}"}))
