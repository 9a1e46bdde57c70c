"""`reproduce sizes`: short runs on the random programs, for three networks that are small enough to ship."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.experiments.outside import guess_losses
from abduction_tx.solving import Model
from abduction_tx.sources import training_budget
from abduction_tx.training.loop import train

_STEPS = {"rows": 1500, "grids": 750}
_BATCHES = 60
_HEAD_SIZES = {"rows": 16, "grids": 32}
_SIZES = {
    "small": {"width": 96, "hidden": 192, "encoder_layers": 3, "decoder_layers": 4},
    "deep": {"width": 96, "hidden": 224, "encoder_layers": 4, "decoder_layers": 6},
    "wide": {"width": 128, "hidden": 256, "encoder_layers": 2, "decoder_layers": 4},
}


def _validation_loss(model: Model) -> float:
    "In nats for each cell. Every model gets the same episodes."
    rng = np.random.default_rng(0)
    batches = (model.task.training_batch(16, "validation", rng) for _ in range(_BATCHES))
    return fmean(guess_losses(model, batch).mean().item() for batch in batches)


def _try_size(settings: Settings, task: str, size: str, path: Path) -> None:
    "The `long` preset, cut short. Every size learns from the same episodes."
    shape = _SIZES[size] | {"heads": _SIZES[size]["width"] // _HEAD_SIZES[task]}
    changes: dict[str, Any] = shape | {"steps": _STEPS[task], "warmup": 100}
    model = train(task, settings.runs / task / size, "long", hardware=settings.hardware, **changes)
    results = {"loss": _validation_loss(model), "parameters": model.network.parameter_count()}
    settings.record(path, results, 0, _BATCHES, training=training_budget(model.info))


def jobs(settings: Settings) -> Iterator[Job]:
    for size, task in product(_SIZES, _STEPS):
        yield Job(settings.results / "sizes" / f"{task}-{size}.json", partial(_try_size, settings, task, size))
