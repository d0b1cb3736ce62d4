"""A lane applies batches one after another: in this process, or in another to use a further core."""

import multiprocessing
import os
import secrets
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

import msgspec

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Item, Post
from brandpulse.stream.store.writer import Receipt

# It is pickled, and called in the other process.
OpenPipeline = Callable[[], AbstractContextManager[Pipeline]]
# How items cross to the other process, at a third of pickle's cost.
_Sent = list[tuple[Post | None, Deletion | None]]


class Lane:
    """Its cursor counts its batches, so a commit that is repeated after a lost reply is recognised."""

    def __init__(self, pipeline: Pipeline, run: str) -> None:
        self._pipeline = pipeline
        self._run = run
        self._cursor = secrets.token_hex(8)
        self._batches = 0

    def process(self, items: Sequence[Item]) -> Ledger:
        receipt = Receipt(self._run, {self._cursor: (self._batches or None, self._batches + 1)})
        ledger = self._pipeline.process(items, receipt)
        self._batches += 1
        return ledger

    def close(self) -> None:
        with suppress(BrandpulseError):
            self._pipeline.store.drop_cursor(self._cursor)


class ProcessLane:
    """Holds one batch at a time. Its process ends with this one, however that ends."""

    def __init__(self, open_pipeline: OpenPipeline, run: str) -> None:
        # Not forked: gRPC, the progress bar and the live page all run threads.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, open_pipeline, run), daemon=True)
        # Ctrl-C reaches the whole process group, and only this process is to act on it. The other keeps the
        # mask that it is born with, which the tracker would lift if it were started along the way.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        far_end.close()
        self._started = False
        self._owes_answer = True

    def is_ready(self) -> bool:
        self._started = self._started or self._pipe.poll()
        return self._started

    def is_busy(self) -> bool:
        return self._owes_answer and not self._pipe.poll()

    def begin(self, items: Sequence[Post | Deletion]) -> None:
        self._owes_answer = True
        sent: _Sent = [(item, None) if isinstance(item, Post) else (None, item) for item in items]
        # A process that has died is reported by `finish`.
        with suppress(ConnectionError):
            self._pipe.send_bytes(msgspec.msgpack.encode(sent))

    def finish(self) -> Ledger:
        """Block until the batch last begun is stored."""
        if not (self._started and self._owes_answer):
            return Ledger()
        try:
            answer: Ledger | BrandpulseError = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise BrandpulseError(
                "a scoring process has died. Run this again: posts that are stored will not count twice"
            ) from None
        self._owes_answer = False
        if isinstance(answer, BrandpulseError):
            raise answer
        return answer

    def close(self) -> None:
        self._pipe.close()
        if self._owes_answer:
            self._process.kill()
        self._process.join()


def _serve(pipe: "Connection[Ledger | BrandpulseError, None]", open_pipeline: OpenPipeline, run: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        try:
            with open_pipeline() as pipeline, closing(Lane(pipeline, run)) as lane:
                pipe.send(Ledger())
                while True:
                    sent = msgspec.msgpack.decode(pipe.recv_bytes(), type=_Sent)
                    pipe.send(lane.process([item for pair in sent for item in pair if item]))
        except BrandpulseError as error:
            pipe.send(error)


def _end_with_parent() -> None:
    """A lane that is waiting for a service would never come to see that its pipe has closed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
