"""How tidy the plain network's latent space is, against the same network with the weights that it started from."""

import torch
from harness import Results, record, results_folder

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.latents import constituent_recall, encode_episodes, neighbour_accuracy
from abduction_tx.models.registry import build_network
from abduction_tx.solving import Model, load


def untrained(model: Model) -> Model:
    "The model as it was before its first step."
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(model.info["recipe"]["seed"])
        return Model(Checkpoint(build_network(model.task, model.network.config), model.task, {}))


def compare(trained: Model, episodes: int, seed: int = 0) -> Results:
    seen_episodes = trained.task.draw(episodes - episodes // 4, "train", seed)
    unseen_episodes = trained.task.draw(episodes // 4, "test", seed + 1)
    results: dict[str, dict[str, float]] = {"neighbours": {}, "constituents": {}}
    for state, model in {"trained": trained, "untrained": untrained(trained)}.items():
        seen = encode_episodes(model, seen_episodes)
        unseen = encode_episodes(model, unseen_episodes)
        measures = {"neighbours": neighbour_accuracy(seen), "constituents": constituent_recall(seen, unseen)}
        for measure, (score, chance) in measures.items():
            results[measure] |= {state: score, "chance": chance}
    return results


if __name__ == "__main__":
    folder = results_folder(__doc__) / "latent"
    for name in ("arc-short", "arc-plain"):
        model = load(name)
        record(folder / f"{name}.json", compare(model, 2000), 2000, **model.info["cost"])
