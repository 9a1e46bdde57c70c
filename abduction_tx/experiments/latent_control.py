"""`reproduce latent-control`: how tidy the plain network's latent space is, and how much of that was learned."""

from functools import partial
from pathlib import Path

import torch

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.latents import constituent_recall, encode_episodes, neighbour_accuracy
from abduction_tx.models.registry import build_network
from abduction_tx.records import write_record
from abduction_tx.solving import Model, load


def untrained(model: Model) -> Model:
    "The model as it was before its first step."
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(model.info["recipe"]["seed"])
        return Model(Checkpoint(build_network(model.task, model.network.config), model.task, {}))


def compare(name: str, path: Path, episodes: int = 2000, seed: int = 0) -> None:
    trained = load(name)
    seen_episodes = trained.task.draw(episodes - episodes // 4, "train", seed)
    unseen_episodes = trained.task.draw(episodes // 4, "test", seed + 1)
    results: dict[str, dict[str, float]] = {"neighbours": {}, "constituents": {}}
    for state, model in {"trained": trained, "untrained": untrained(trained)}.items():
        seen = encode_episodes(model, seen_episodes)
        unseen = encode_episodes(model, unseen_episodes)
        measures = {"neighbours": neighbour_accuracy(seen), "constituents": constituent_recall(seen, unseen)}
        for measure, (score, chance) in measures.items():
            results[measure] |= {state: score, "chance": chance}
    command = "abduction-tx reproduce latent-control"
    write_record(path, results, command=command, seed=seed, sample_size=episodes, budget=trained.info["cost"])


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({f"latent/{name}.json": partial(compare, name) for name in ("arc-short", "arc-plain")})
