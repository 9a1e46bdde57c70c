"""`reproduce pixels`: feature substitution from pixels, and the search for a hidden action, with their baselines."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.records import read_record
from abduction_tx.search.actions import (
    ActionReader,
    ActionSet,
    CentredSet,
    FreeHeads,
    OneAction,
    horizontal_episodes,
    sample_episodes,
)
from abduction_tx.storage import locked, write_atomically
from abduction_tx.tensor_files import pack_tensors, read_tensors
from abduction_tx.tpr.pixels import (
    FILLER_SIZE,
    ROLES,
    WINDOW,
    PixelModel,
    SpriteEncoder,
    paint,
    score_pixels,
    train_pixels,
)
from abduction_tx.tpr.sprites import draw, is_right, overlap
from abduction_tx.tpr.substitution import PARTS, SPLITS, is_held_out

MAIN_SPLIT = "square_red"  # on which settings are chosen, and actions are searched for
RATES = (0.002, 0.005, 0.015, 0.04)
TRIAL_STEPS = 1500
SEARCH_STEPS = 100
SEARCH_RATES = (0.01, 0.03, 0.1, 0.3)
SIZES = {"problems": 200, "episodes": 200, "trial_episodes": 30, "horizontal": 30}  # problems are for each action
_SPARE_SEED = 1000
_SEARCHES: dict[str, dict[str, type[ActionReader]]] = {  # the kinds of hypothesis in each record
    "search": {"set": ActionSet, "vector": OneAction},
    "centred": {"centred": CentredSet},
}


@dataclass(frozen=True)
class Variant:
    "A model of the study, and its budget."

    layer: str = "tpr"
    perception: str = "silhouette"
    heads: tuple[int, ...] = (1,)  # to choose from
    steps: int = 6000
    splits: tuple[str, ...] = tuple(SPLITS)
    one_seed: bool = False


VARIANTS = {
    "tpr": Variant(),
    "attention": Variant("attention", heads=(16, 4)),
    "mlp": Variant("resnet", heads=(16, 4)),
    "coloured": Variant(perception="coloured", splits=(MAIN_SPLIT,)),
    "cnn": Variant(perception="cnn", heads=(4,), steps=12000, splits=(MAIN_SPLIT,), one_seed=True),
}


class _ColouredEncoder(SpriteEncoder):
    "Its MLP sees the sprite in colour, and not as a silhouette."

    def __init__(self) -> None:
        super().__init__()
        self.from_window[0] = nn.Linear(3 * WINDOW**2, 128)

    def look(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        centre, colour, window = super().look(images)
        return centre, colour, colour[:, :, None, None] * window[:, None]


class _PlainEncoder(nn.Sequential):
    "Convolutions, and an MLP on their flattened result."

    def __init__(self) -> None:
        super().__init__()
        for before, after in [(3, 16), (16, 32), (32, 32)]:
            self.extend([nn.Conv2d(before, after, 4, stride=2, padding=1, bias=False), nn.ReLU()])
        self.extend([nn.Flatten(), nn.LayerNorm(512), nn.Linear(512, 256), nn.ReLU()])
        self.extend([nn.LayerNorm(256), nn.Linear(256, ROLES * FILLER_SIZE)])


class _PlainDecoder(nn.Module):
    "An MLP and transposed convolutions make the mask. The colour is made as in `SpriteDecoder`."

    def __init__(self) -> None:
        super().__init__()
        self.to_colour = nn.Linear(ROLES * FILLER_SIZE, 3)
        self.to_mask = nn.Sequential(nn.Linear(ROLES * FILLER_SIZE, 256), nn.ReLU(), nn.Linear(256, 512))
        self.to_mask.append(nn.Unflatten(1, (32, 4, 4)))
        for before, after in [(32, 32), (32, 16), (16, 1)]:
            enlarge = nn.ConvTranspose2d(before, after, 4, stride=2, padding=1)
            self.to_mask.extend([nn.GroupNorm(1, before), nn.ReLU(), enlarge])

    def forward(self, vectors: Tensor) -> Tensor:
        return paint(self.to_mask(vectors), self.to_colour(vectors))


def build(variant: Variant, heads: int, seed: int) -> PixelModel:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = PixelModel(variant.layer, heads)
        if variant.perception == "coloured":
            model.encoder = _ColouredEncoder()
        if variant.perception == "cnn":
            model.encoder, model.decoder = _PlainEncoder(), _PlainDecoder()
    return model


def _tune(settings: Settings, variant: Variant, path: Path) -> None:
    "Try each rate, and then other numbers of heads at the best. Validation problems hold nothing that is held out."

    def trial(heads: int, rate: float) -> dict[str, float]:
        model = build(variant, heads, _SPARE_SEED)
        list(train_pixels(model, MAIN_SPLIT, TRIAL_STEPS, rate, _SPARE_SEED))
        return {"heads": heads, "rate": rate} | score_pixels(model, MAIN_SPLIT, "train", SIZES["problems"], -1)

    trials = [trial(variant.heads[0], rate) for rate in RATES]
    best = max(trials, key=itemgetter("overlap"))
    trials += [trial(heads, best["rate"]) for heads in variant.heads[1:]]
    results = {"trials": trials, "best": max(trials, key=itemgetter("overlap"))}
    settings.record(path, results, _SPARE_SEED, SIZES["problems"], steps=TRIAL_STEPS)


def _trained(settings: Settings, name: str, split: str, seed: int) -> tuple[PixelModel, Any]:
    "A frozen model and the facts of its training. It is trained only if its weights are not among the runs."
    variant = VARIANTS[name]
    best = read_record(settings.results / "pixels" / name / "tuning.json")["results"]["best"]
    model = build(variant, best["heads"], seed)
    path = settings.runs / "pixels" / f"{name}-{split}-{seed}" / "weights.safetensors"
    with locked(path.parent):
        if not path.exists():
            start = time.process_time()
            losses = torch.tensor(list(train_pixels(model, split, variant.steps, best["rate"], seed)))
            facts = {"steps": variant.steps, "heads": best["heads"], "rate": best["rate"]}
            facts["core_seconds"] = round(time.process_time() - start)
            facts["losses"] = [round(part.mean().item(), 2) for part in losses.chunk(20)]
            write_atomically(path, pack_tensors(model.state_dict(), facts))
    weights, stored = read_tensors(path)
    model.load_state_dict(weights)
    return model.requires_grad_(False), stored


def _test(settings: Settings, name: str, split: str, seed: int, path: Path) -> None:
    model, facts = _trained(settings, name, split, seed)
    scores = {part: score_pixels(model, split, part, SIZES["problems"], -2 - seed) for part in PARTS}
    scores["validation"] = scores.pop("train")  # new problems, drawn like those of training
    settings.record(path, scores, seed, SIZES["problems"], **facts)


def _score_search(reader: ActionReader, episodes: Tensor, rate: float, steps: int) -> dict[str, float]:
    "Search on all of an episode's triples but the last, and score that one."
    images = draw(episodes)
    found = reader.search(images[:, :-1], steps, rate).hypothesis
    answers = reader.predict(found, images[:, :, :2])
    overlaps = overlap(answers, episodes[:, :, 2])
    scores = {
        "found": overlaps[:, -1] > 0.7,
        "overlap": overlaps[:, -1],
        "right": is_right(answers[:, -1], episodes[:, -1, 2]),
        "overlap_on_examples": overlaps[:, :-1],
    }
    return {"rate": rate} | {measure: values.float().mean().item() for measure, values in scores.items()}


def _search(settings: Settings, name: str, seed: int, kinds: dict[str, type[ActionReader]], path: Path) -> None:
    model, _ = _trained(settings, name, MAIN_SPLIT, seed)
    drawn = sample_episodes(20 * SIZES["trial_episodes"], torch.Generator().manual_seed(-1))
    validation = drawn[~is_held_out(drawn, MAIN_SPLIT).any((1, 2))][: SIZES["trial_episodes"]]
    episodes = sample_episodes(SIZES["episodes"], torch.Generator().manual_seed(-2 - seed))
    results: dict[str, Any] = {"start": _score_search(ActionSet(model), episodes, rate=1, steps=0)}
    for kind, reader in kinds.items():
        trials = [_score_search(reader(model), validation, rate, SEARCH_STEPS) for rate in SEARCH_RATES]
        best = max(trials, key=itemgetter("overlap"))
        results[kind] = _score_search(reader(model), episodes, best["rate"], SEARCH_STEPS) | {"trials": trials}
    settings.record(path, results, seed, len(episodes), steps=SEARCH_STEPS, trial_episodes=len(validation))


def _horizontal(settings: Settings, seed: int, path: Path) -> None:
    model, _ = _trained(settings, "tpr", MAIN_SPLIT, seed)
    episodes = horizontal_episodes(SIZES["horizontal"], torch.Generator().manual_seed(-2 - seed), triples=17)
    results = {
        f"{kind}-{examples}": _score_search(reader, episodes[:, -examples - 1 :], rate, SEARCH_STEPS)
        for kind, reader, rate in [("set", ActionSet(model), 0.3), ("heads", FreeHeads(model), 0.1)]
        for examples in (3, 16)
    }
    settings.record(path, results, seed, len(episodes), steps=SEARCH_STEPS)


def jobs(settings: Settings) -> Iterator[Job]:
    settings = replace(settings, hardware=Hardware("cpu"))  # the tensors are tiny
    for name, variant in VARIANTS.items():
        folder = settings.results / "pixels" / name
        yield Job(folder / "tuning.json", partial(_tune, settings, variant))
        for seed, split in product(range(1 if variant.one_seed else settings.seeds), variant.splits):
            yield Job(folder / f"{split}-{seed}.json", partial(_test, settings, name, split, seed), seed)
            if split == MAIN_SPLIT and variant.perception == "silhouette":
                for record, kinds in _SEARCHES.items():
                    yield Job(folder / f"{record}-{seed}.json", partial(_search, settings, name, seed, kinds), seed)
    for seed in range(settings.seeds):
        yield Job(settings.results / f"pixels/tpr/horizontal-{seed}.json", partial(_horizontal, settings, seed), seed)
