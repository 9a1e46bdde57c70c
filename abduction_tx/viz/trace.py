"""`trace_search`, which records every step of a gradient search, for the scrubber."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from abduction_tx.episodes import Episode
from abduction_tx.latents import Latents, draw_landmarks, embed, encode_episodes, expected_vectors
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.replays import replay
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model


def _weights_by_example(model: Model, episode: Episode, path: Mixture) -> Tensor:
    "π as [steps, examples in the episode's order, components of one pair]."
    weights = path.log_weights.exp().cpu()
    if model.network.config.mean != "union":
        return weights[:, None]
    sorted_examples = episode.canonical().examples
    order = [sorted_examples.index(example) for example in episode.examples]
    return weights.unflatten(1, (len(order), -1))[:, order]


_WAYPOINTS = 4


def _route(landmarks: Latents, vectors: Tensor) -> tuple[Latents, Latents]:
    "The landmarks and the path of `vectors` [steps, width], on one map."
    strides = vectors.diff(dim=0).norm(dim=1).numpy()
    travelled = np.concatenate([[0], strides.cumsum()])
    stops = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _WAYPOINTS)))
    landmarks, waypoints = embed(landmarks, Latents(vectors[stops], ("",) * len(stops)))
    assert waypoints.points is not None
    coordinates = [np.interp(travelled, travelled[stops], axis) for axis in waypoints.points.T.numpy()]
    points = torch.from_numpy(np.stack(coordinates, 1))
    return landmarks, Latents(vectors, ("",) * len(vectors), points)


@dataclass(frozen=True)
class Trace:
    "One gradient search, step by step. Step 0 is the encoder's first guess."

    model: Model
    solutions: tuple[Solution, ...]
    losses: Tensor  # −Σᵢ log p(yᵢ | xᵢ, H): [steps]
    weights: Tensor  # π: [steps, examples (or 1 for an element-wise mean), components of one pair, the prior last]
    landmarks: Latents  # training episodes, on the same map as the path
    path: Latents  # the expected vector at each step
    best: int  # the step that the search returns
    options: dict[str, Any]  # where the search differs from the model's own

    @property
    def episode(self) -> Episode:
        return self.solutions[0].episode

    @property
    def last(self) -> int:
        return len(self.solutions) - 1


_LANDMARKS = 288


@torch.no_grad()
def trace_search(model: Model, episode: Episode, landmarks: Latents | None = None, **options: Any) -> Trace:
    "Record a search from the posterior's mean. `options` are the search's; reuse a trace's `landmarks` to save time."
    alone = {"views": 1, "chain_above": 0}
    played = replay(model, episode, "gradient", **alone | options)
    path = played.path

    if landmarks is None:
        split = model.info.get("recipe", {}).get("split", "train")
        landmarks = encode_episodes(model, draw_landmarks(model.task, _LANDMARKS, split))
    landmarks, route = _route(landmarks, expected_vectors(path).cpu())
    weights = _weights_by_example(model, episode, path)
    return Trace(model, played.frames, played.losses, weights, landmarks, route, played.best, options)
