"""What fine-tuning `rows` buys on an odd rule, and the memory of training on longer files. Needs Linux."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from harness import command_cost, record, results_folder

from abduction_tx.episodes import Episode, Pair
from abduction_tx.hardware import Hardware
from abduction_tx.io.files import write_episodes
from abduction_tx.marking import add_up, mark_episodes
from abduction_tx.solving import Model, load
from abduction_tx.sources import training_budget
from abduction_tx.training.loop import train


def parity_walk(chance: Random, length: int) -> Pair:
    "A dot of an odd colour moves one cell left, and one of an even colour two cells right."
    before = [0] * length
    after = [0] * length
    place = chance.randint(1, 3)
    while place + 2 < length:
        colour = chance.randint(1, 9)
        before[place] = colour
        after[place - 1 if colour % 2 else place + 2] = colour
        place += chance.randint(4, 6)
    return Pair(tuple(before), tuple(after))


def borrowed_tail(chance: Random, length: int) -> Pair:
    "Each of three blocks ends in the colour of the next, and the last in the colour of the first."
    colours = chance.sample(range(1, 10), 3)
    sizes = [chance.randint(2, 4) for _ in colours]
    gaps = [0, 1, 1, 0]  # before each block, and after the last
    for _ in range(length - sum(sizes) - sum(gaps)):
        gaps[chance.randrange(4)] += 1
    before = [0] * gaps[0]
    after = [0] * gaps[0]
    for number, (colour, size, gap) in enumerate(zip(colours, sizes, gaps[1:], strict=True)):
        before += [colour] * size + [0] * gap
        after += [colour] * (size - 1) + [colours[(number + 1) % 3]] + [0] * gap
    return Pair(tuple(before), tuple(after))


RULES: dict[str, Callable[[Random, int], Pair]] = {"parity-walk": parity_walk, "borrowed-tail": borrowed_tail}


def draw(rule: str, count: int, seed: int) -> list[Episode]:
    chance = Random(seed)
    episodes = []
    for number in range(count):
        pairs = tuple(RULES[rule](chance, chance.randint(14, 20)) for _ in range(4))
        episodes.append(Episode(pairs[:3], pairs[3:], f"{rule}#{number}"))
    return episodes


def score(model: Model, episodes: list[Episode]) -> dict[str, float]:
    total = add_up(mark_episodes(model, episodes, progress=True))
    return {"accuracy": total.accuracy, "standard_error": total.standard_error, "episodes": total.episodes}


def record_tuning(path: Path, tried: int = 10, count: int = 200, fresh: int = 100, **changes: Any) -> None:
    "Fine-tune on `count` episodes of the rule that goes worse, and score `fresh` others before and after."
    model = load("rows")
    trial = {rule: score(model, draw(rule, tried, seed=2))["accuracy"] for rule in RULES}
    rule = min(trial, key=lambda rule: trial[rule])
    with TemporaryDirectory() as folder:
        file = Path(folder, f"{rule}.jsonl")
        write_episodes(file, draw(rule, count, seed=0))
        tuned = train(files=file, init="rows", out=Path(folder, "run"), hardware=Hardware("cpu"), **changes)
    unseen = draw(rule, fresh, seed=1)
    results = {"trial": trial, "rule": rule, "before": score(model, unseen), "after": score(tuned, unseen)}
    training = training_budget(tuned.info)
    held_out = tuned.info.get("held_out")
    record(path, results, fresh, [0, 1, 2], episodes_in_file=count, held_out=held_out, training=training)


def record_memory(path: Path, sizes: Sequence[int] = (5_000, 50_000), steps: int = 10) -> None:
    runs = []
    with TemporaryDirectory() as folder:
        for size in sizes:
            file = Path(folder, f"{size}.jsonl")
            write_episodes(file, draw("borrowed-tail", size, seed=0))
            run = ["--out", Path(folder, str(size)), "--steps", steps, "--held-out", 0, "--device", "cpu"]
            cost = command_cost("train", "--files", file, "--init", "rows", *run)
            runs.append({"episodes": size, "peak_mib": cost["peak_mib"]})
    record(path, {"runs": runs}, max(sizes), model="rows", steps=steps)


if __name__ == "__main__":
    folder = results_folder(__doc__) / "own-files"
    record_tuning(folder / "tuning.json")
    record_memory(folder / "memory.json")
