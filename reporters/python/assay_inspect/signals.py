"""A signal's handler runs wherever the main thread is, and under `inspect` that is mostly in Assay's code."""

from __future__ import annotations

import traceback


def pass_on_if_from_handler(error: BaseException) -> None:
    """Such an error, as a timeout's, is meant for the test. A handler is given the frame that it interrupts."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for interrupted, frame in zip(frames, frames[1:]):
        given = [
            each for value in frame.f_locals.values() for each in (value[-1:] if type(value) is tuple else (value,))
        ]
        # Assay's own functions are given the test's frames, never their caller's.
        if any(each is interrupted for each in given):
            raise error
