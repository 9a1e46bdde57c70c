"""Training's progress bar, and TensorBoard."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.progress import progress_bar
from abduction_tx.training.loss import METRICS

History = list[dict[str, float]]
Watcher = Callable[[History], Any]


def _summary(metrics: dict[str, float]) -> str:
    return f"loss {metrics['loss']:.3f}, right {metrics['accuracy']:.0%}, live {metrics['live']:.0%}"


@contextmanager
def progress_watcher(done: int, steps: int) -> Iterator[Watcher]:
    "Show the step, the loss, the share of rows that are right and the share of components that are live."
    with progress_bar(steps, "step", done) as bar:

        def advance(history: History) -> None:
            bar.set_postfix_str(_summary(history[-1]), refresh=False)
            bar.update(history[-1]["step"] - bar.n)

        def print_line(history: History) -> None:
            latest = history[-1]
            line = f"step {latest['step']:,} of {steps:,}, {latest['seconds']:,.0f} s: {_summary(latest)}"
            print(line, file=sys.stderr, flush=True)

        yield print_line if bar.disable else advance


@contextmanager
def tensorboard_watcher(folder: Path, done: int) -> Iterator[Watcher]:
    "Write the metrics as TensorBoard events, under `folder`/tensorboard."
    try:
        from torch.utils.tensorboard import SummaryWriter
    except ImportError as error:
        raise AbductionError("TensorBoard is not installed; run pip install tensorboard") from error
    with SummaryWriter(str(folder / "tensorboard"), purge_step=done + 1) as writer:

        def write(history: History) -> None:
            for name in METRICS:
                writer.add_scalar(name, history[-1][name], history[-1]["step"])
            writer.flush()

        yield write
