"""`reproduce own-files`: what fine-tuning `rows` on a rule that it fails buys, and the memory that a longer file
takes.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.experiments.command_cost import command_cost
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.io.files import write_episodes
from abduction_tx.marking import add_up, mark_episodes
from abduction_tx.records import write_record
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


_COMMAND = "abduction-tx reproduce own-files"


def _score(model: Model, episodes: list[Episode]) -> dict[str, float]:
    score = add_up(mark_episodes(model, episodes, progress=True))
    return {"accuracy": score.accuracy, "standard_error": score.standard_error, "episodes": score.episodes}


def record_tuning(
    path: Path,
    hardware: Hardware,
    init: str = "rows",
    tried: int = 10,
    count: int = 200,
    fresh: int = 100,
    **changes: Any,
) -> None:
    "Fine-tune on `count` episodes of a rule that the model fails, and score `fresh` others before and after."
    model = load(init, device=hardware.torch_device)
    trial = {rule: _score(model, draw(rule, tried, seed=2))["accuracy"] for rule in RULES}
    rule = min(trial, key=lambda rule: trial[rule])
    if trial[rule] >= 0.5:
        raise AbductionError(f"{init} fails none of the rules {', '.join(RULES)}; add a harder one to RULES")
    with TemporaryDirectory() as folder:
        file = Path(folder, f"{rule}.jsonl")
        write_episodes(file, draw(rule, count, seed=0))
        tuned = train(files=file, init=init, out=Path(folder, "run"), hardware=hardware, **changes)
    unseen = draw(rule, fresh, seed=1)
    results = {"trial": trial, "rule": rule, "before": _score(model, unseen), "after": _score(tuned, unseen)}
    budget = {
        "episodes_in_file": count,
        "held_out": tuned.info.get("held_out"),
        "training": training_budget(tuned.info),
    }
    write_record(
        path, results, command=_COMMAND, seed=[0, 1, 2], sample_size=fresh, budget=budget, device=str(model.device)
    )


def record_memory(path: Path, init: str = "rows", sizes: Sequence[int] = (5_000, 50_000), steps: int = 10) -> None:
    "Train briefly on a file of each size."
    runs = []
    with TemporaryDirectory() as folder:
        for size in sizes:
            file = Path(folder, f"{size}.jsonl")
            write_episodes(file, draw("borrowed-tail", size, seed=0))
            run = ["--out", Path(folder, str(size)), "--steps", steps, "--held-out", 0]
            cost = command_cost("train", "--files", file, "--init", init, *run)
            runs.append({"episodes": size, "peak_mib": cost["peak_mib"]})
    budget = {"model": init, "steps": steps}
    write_record(path, {"runs": runs}, command=_COMMAND, seed=0, sample_size=max(sizes), budget=budget)


def jobs(settings: Settings) -> list[Job]:
    tuning = partial(record_tuning, hardware=settings.hardware)
    return settings.missing({"own-files/tuning.json": tuning, "own-files/memory.json": record_memory})
