"""A fresh process, or a single thread, for a measurement that nothing else should disturb."""

import multiprocessing
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from abduction_tx.errors import AbductionError


def _send_outcome(pipe: Any, function: Callable[[], Any]) -> None:
    try:
        pipe.send({"result": function()})
    except KeyboardInterrupt:
        pass  # the parent got it too, and reports it
    except Exception as error:
        if not isinstance(error, AbductionError):
            traceback.print_exc()
        pipe.send({"error": f"{type(error).__name__}: {error}"})


def in_fresh_process(function: Callable[[], Any], limit: float | None = None) -> Any:
    "What `function` returns in a new process. If it fails, crashes or outlasts `limit` seconds, an `AbductionError`."
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_outcome, args=(sender, function))
    process.start()
    sender.close()  # so that the pipe ends when the process does
    try:
        if not receiver.poll(limit):
            process.kill()
            raise AbductionError(f"it did not finish in {limit} seconds")
        outcome = receiver.recv()
    except EOFError:
        process.join()
        raise AbductionError(f"its process ended with status {process.exitcode}") from None
    finally:
        process.join()
        receiver.close()
    if "error" in outcome:
        raise AbductionError(outcome["error"])
    return outcome["result"]


@contextmanager
def one_thread() -> Iterator[None]:
    "For tiny tensors, where processor time would otherwise count threads that only wait."
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
