"""How many components carry weight as the KL weights grow, in three tiny models of 1-D ARC.

The KL is added to the cross-entropy per token. Eq. 5 sums it, so the paper's numbers weigh far more here than there.
"""

from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from harness import Results, record, results_folder

from abduction_tx.evaluation import evaluate
from abduction_tx.hardware import Hardware
from abduction_tx.latents import components_carrying
from abduction_tx.solving import Model
from abduction_tx.training.loop import train

WEIGHTS: list[dict[str, Any]] = [
    {"dirichlet_weight": 0.001, "gaussian_weight": 0.0001},  # our default
    {"dirichlet_weight": 0.1, "gaussian_weight": 0.001},
    {"dirichlet_weight": 1.0, "gaussian_weight": 0.01},
]
TINY: dict[str, Any] = {
    "width": 32,
    "heads": 4,
    "hidden": 64,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "tokens_per_component": 1,
    "batch_size": 8,
}


def measure(model: Model, episodes: int, seed: int) -> dict[str, float]:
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


def sweep(steps: int, episodes: int, seed: int = 0) -> Results:
    runs = []
    for weights in WEIGHTS:
        with TemporaryDirectory() as folder:
            model = train(
                "arc", folder, hardware=Hardware("cpu"), progress=False, steps=steps, seed=seed, **TINY, **weights
            )
        cost = {"core_seconds": model.info["cost"]["core_seconds"]}
        runs.append(weights | measure(model, episodes, seed) | cost)
    return {"components": model.task.input_length + 1, "runs": runs}


if __name__ == "__main__":
    record(results_folder(__doc__) / "latent/kl-weights.json", sweep(steps=300, episodes=200), 200, steps=300, **TINY)
