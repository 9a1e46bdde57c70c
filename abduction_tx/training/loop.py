"""`train`, and the loop that logs, saves and resumes a run."""

import math
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from abduction_tx.checkpoints import write_checkpoint
from abduction_tx.config import check_number
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware
from abduction_tx.progress import note
from abduction_tx.solving import Model
from abduction_tx.storage import as_path
from abduction_tx.tasks.base import Task
from abduction_tx.training.held_out import with_held_out_score
from abduction_tx.training.loss import METRICS
from abduction_tx.training.plans import planned
from abduction_tx.training.processes import from_all_processes, process_group, process_place
from abduction_tx.training.runs import Run, finish, open_run
from abduction_tx.training.signals import deferred_signals
from abduction_tx.training.watchers import Watcher, progress_watcher, tensorboard_watcher


def _loop(run: Run, watchers: list[Watcher], log_every: int, save_every: float, deadline: float) -> None:
    learner = run.learner
    alone = process_place().processes == 1  # several processes can agree to stop only when they log
    recent = []
    with deferred_signals() as signals:
        for metrics in learner.steps():
            recent.append(metrics)
            interrupted = bool(signals)
            out_of_time = time.monotonic() >= deadline
            must_pause = run.finished or (alone and (interrupted or out_of_time))
            if not must_pause and learner.steps_done % log_every != 0:
                continue
            save_due = run.unsaved_seconds() >= save_every
            votes = from_all_processes((interrupted, out_of_time, save_due))
            interrupted, out_of_time, save_due = map(any, zip(*votes, strict=True))
            run.log(_mean_metrics(run, recent))
            if len(recent) == log_every or run.finished:
                _check_encoder(run)
            recent.clear()
            if run.finished or save_due or interrupted or out_of_time:
                run.save()
            for watcher in watchers:
                watcher(run.history)
            if interrupted and not run.finished:
                raise KeyboardInterrupt(f"stopped and saved at step {learner.steps_done}; run again to resume")
            if out_of_time:
                return


def _mean_metrics(run: Run, recent: list[torch.Tensor]) -> dict[str, float]:
    "Over the recent steps and over all processes, which stop together if any has a number that is not finite."
    means = torch.stack(from_all_processes(torch.stack(recent).mean(0).cpu())).mean(0)
    finite = torch.stack([weight.isfinite().all() for weight in run.learner.network.parameters()]).all()
    if not all(from_all_processes(bool(finite))) or not means.isfinite().all():
        raise AbductionError(
            f"{run.folder}: the loss or the weights became NaN or infinite by step {run.learner.steps_done}; "
            f"{_what_is_kept(run)}. Try lower rates in a new folder"
        )
    return dict(zip(METRICS, means.tolist(), strict=True))


def _what_is_kept(run: Run) -> str:
    return f"the checkpoint of step {run.saved_step} is kept" if run.saved_step else "nothing had been saved yet"


def _check_encoder(run: Run) -> None:
    if run.history[-1]["live"] == 0:
        raise AbductionError(
            f"{run.folder}: the encoder has died by step {run.learner.steps_done}: every pseudo-count is zero, so no "
            f"gradient reaches it; {_what_is_kept(run)}. The usual cause is a KL that outweighs the cross-entropy. "
            "In a new folder, set cross_entropy to summed and prior_delta to 1, lower dirichlet_weight, "
            "or set counts to softplus"
        )


@torch.inference_mode(False)  # which also turns gradients on
def train(
    task: Task | str | Iterable[Episode] | None = None,
    out: str | Path | None = None,
    preset: str = "quick",
    *,
    files: str | Path | Iterable[str | Path] | None = None,
    init: Model | str | Path | None = None,
    hardware: Hardware = Hardware(),
    watch: Watcher | None = None,
    progress: bool = True,
    tensorboard: bool = False,
    log_every: int = 50,
    save_every: float = 60.0,
    stop_after: float | None = None,
    **changes: Any,
) -> Model:
    """Train in the folder `out`, or resume there, and return the model. `changes` are fields of the recipe.

    The episodes come from the `task`, or from `files`, or from a list in the task's place; for those two, `changes`
    may also be fields of `DataOptions`. `init` is a model to start from, in place of random weights.

    Every `log_every` steps `watch` is called with the metrics so far, and the run is saved if `save_every` seconds
    have passed. Ctrl-C and SIGTERM save the run and then raise `KeyboardInterrupt`. Once this call has taken
    `stop_after` seconds, the run is saved and its unfinished model returned.
    """
    _check_arguments(hardware, watch, log_every, save_every, stop_after)
    deadline = math.inf if stop_after is None else time.monotonic() + stop_after
    folder = as_path("out", out)
    with planned(folder, task, files, init, preset, changes) as plan, process_group(hardware.torch_device):
        learner = plan.learner(hardware)
        with open_run(plan.task, learner, folder, plan.command, plan.source) as run:
            with ExitStack() as stack:
                watchers = [watch] if watch and run.leads else []
                if progress and run.leads:
                    for text in plan.notes:
                        note(text)
                    watchers.append(stack.enter_context(progress_watcher(learner.steps_done, plan.recipe.steps)))
                if tensorboard and run.leads:
                    watchers.append(stack.enter_context(tensorboard_watcher(folder, learner.steps_done)))
                _loop(run, watchers, log_every, save_every, deadline)
            model = Model(finish(run), hardware.torch_device)
            if plan.held_out and run.finished and run.leads:
                model = with_held_out_score(model, plan.held_out, progress)
                write_checkpoint(model.checkpoint, folder)
            return model


def _check_arguments(hardware: Any, watch: Any, log_every: Any, save_every: Any, stop_after: Any) -> None:
    if not isinstance(hardware, Hardware):
        raise AbductionError(f"hardware is of type {type(hardware).__name__}; use, say, Hardware('cpu')")
    if watch and not callable(watch):
        raise AbductionError(f"watch is of type {type(watch).__name__}; use a function of the metrics so far")
    check_number("log_every", log_every, least=1)
    if save_every != math.inf:
        check_number("save_every", save_every, float)
    if stop_after not in (None, math.inf):
        check_number("stop_after", stop_after, float)
