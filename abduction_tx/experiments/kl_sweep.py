"""`reproduce kl-sweep`: how many components carry weight as the KL weights grow."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from abduction_tx.evaluation import evaluate
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.latents import components_carrying
from abduction_tx.records import write_record
from abduction_tx.solving import Model
from abduction_tx.training.loop import train

_WEIGHTS: list[dict[str, Any]] = [
    {"dirichlet_weight": 0.001, "gaussian_weight": 0.0001},  # our default
    {"dirichlet_weight": 0.1, "gaussian_weight": 0.001},
    {"dirichlet_weight": 1.0, "gaussian_weight": 0.01},
]
_TINY: dict[str, Any] = {
    "width": 32,
    "heads": 4,
    "hidden": 64,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "tokens_per_component": 1,
    "batch_size": 8,
}


def _measure(model: Model, episodes: int, seed: int) -> dict[str, float]:
    "Means over the posteriors of single pairs, and the accuracy without search."
    batch = model.task.sample(episodes, "train", np.random.default_rng(seed))
    with torch.no_grad():
        posterior = model.network.encode(batch.inputs, batch.outputs)
    mean = posterior.mean()
    sampled = posterior.sample(torch.Generator().manual_seed(seed))
    by_pair = {
        "carrying_mean": components_carrying(mean.log_weights),
        "carrying_sampled": components_carrying(sampled.log_weights),
        "total_count": posterior.pseudo_counts.sum(-1),
        "prior_weight": mean.log_weights[..., -1].exp(),
    }
    results = {name: round(float(values.float().mean()), 4) for name, values in by_pair.items()}
    results["accuracy"] = evaluate(model, "train", episodes, "none", seed=seed, progress=False).accuracy
    return results


def sweep(path: Path, steps: int = 300, episodes: int = 200, seed: int = 0) -> None:
    "Train and measure the three models, and write their record to `path`."
    runs = []
    for weights in _WEIGHTS:
        with TemporaryDirectory() as folder:
            model = train(
                "arc", folder, hardware=Hardware("cpu"), progress=False, steps=steps, seed=seed, **_TINY, **weights
            )
        cost = {"core_seconds": model.info["cost"]["core_seconds"]}
        runs.append(weights | _measure(model, episodes, seed) | cost)
    write_record(
        path,
        {"components": model.task.input_length + 1, "runs": runs},
        command="abduction-tx reproduce kl-sweep",
        seed=seed,
        sample_size=episodes,
        budget={"steps": steps, **_TINY},
    )


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({"latent/kl-weights.json": sweep})
