"""`Hypothesis`: a rule that a model has inferred, to apply to new inputs, to compose, and to keep in a file."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.episodes import Episode, Item, Pair, words
from abduction_tx.errors import AbductionError
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import apply
from abduction_tx.storage import as_path, check_replaceable, write_atomically, writing
from abduction_tx.symbols import Renaming, cells_of, renamed
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.views import View
from abduction_tx.tensor_files import pack_tensors, read_tensors

FORMAT = 1  # docs/formats.md describes the file
UNNAMED = "an unnamed step"


@dataclass(frozen=True)
class Frame:
    "The terms in which the network met an episode. What it inferred there holds only in those terms."

    episode: Episode  # canonical. It decides how an item is laid out: the size of the canvas, or each word's number
    view: View
    renaming: Renaming | None = None  # if the episode is not in colours

    def asking(self, item: Any) -> tuple[Episode, int]:
        "The episode as the task is given it, and how many of its last queries are the layers of a user's item."
        query = Pair(item)
        if not isinstance(query.input, tuple):
            raise AbductionError(f"the input is of type {type(item).__name__}; use a list, like the examples' inputs")
        if self.renaming and not all(isinstance(cell, int | str) for cell in cells_of(query.input)):
            raise AbductionError("the input holds something other than whole numbers and strings")
        layers = len(self.renaming.colours(query.input, query.input)) if self.renaming else 1
        return renamed(replace(self.episode, queries=(*self.episode.queries, query)), self.renaming), layers

    def tokens(self, task: Task, item: Any) -> tuple[Tensor, int]:
        "A user's item as the decoder reads it, [layers, cells], and the length of its output."
        asked, layers = self.asking(item)
        batch = task.encode(asked)
        return task.redraw(batch.inputs[0, -layers:], self.view.apply), batch.outputs.shape[-1]

    def item(self, task: Task, tokens: Tensor, given: Any) -> Item:
        "The decoder's output [layers, cells] for the item `given`, in the user's terms."
        asked, _ = self.asking(given)
        answers = [task.decode(row, asked, asked.queries[-1]) for row in task.redraw(tokens, self.view.undo).tolist()]
        return self.renaming.restore(answers, Pair(given).input) if self.renaming else answers[0]


@dataclass(frozen=True, eq=False)
class Part:
    "What one search found: a mixture [components, width] for each step."

    frame: Frame
    mixtures: tuple[Mixture, ...]
    names: tuple[str, ...]  # one for each; empty if it has none

    @torch.no_grad()
    def apply(self, checkpoint: Checkpoint, item: Any) -> Item:
        tokens, length = self.frame.tokens(checkpoint.task, item)
        for mixture in self.mixtures:
            outputs, _ = apply(checkpoint.network, mixture[None], tokens[None].to(mixture.vectors.device), length)
            tokens = outputs[0]
        return self.frame.item(checkpoint.task, tokens, item)


@dataclass(frozen=True, eq=False, repr=False)
class Hypothesis:
    "A rule as a model holds it: one step, or several that are applied in turn. Get one from `Model.infer`."

    checkpoint: Checkpoint
    parts: tuple[Part, ...]

    def __call__(self, item: Any) -> Any:
        "The network's output for an input, in the examples' symbols. Text gives text, unless those are numbers."
        if isinstance(item, str) and self.parts[0].frame.episode.kind == "words":
            return " ".join(map(str, self(words(item))))
        for part in self.parts:
            item = part.apply(self.checkpoint, item)
        return item

    def then(self, other: "Hypothesis") -> "Hypothesis":
        "This hypothesis, and then the `other` on its output."
        check_hypothesis("the hypothesis to follow", other, self.checkpoint)
        device = self.steps[0].mixture.vectors.device
        moved = (replace(part, mixtures=tuple(each.to(device) for each in part.mixtures)) for part in other.parts)
        return Hypothesis(self.checkpoint, (*self.parts, *moved))

    @property
    def steps(self) -> tuple["Hypothesis", ...]:
        "Each step as a hypothesis of its own."
        return tuple(
            Hypothesis(self.checkpoint, (Part(part.frame, (mixture,), (name,)),))
            for part in self.parts
            for mixture, name in zip(part.mixtures, part.names, strict=True)
        )

    @property
    def mixture(self) -> Mixture:
        "H, the weighted vectors that the decoder reads."
        if len(self.steps) > 1:
            raise AbductionError(f"this hypothesis has {len(self.steps)} steps; each of its `steps` has a mixture")
        return self.parts[0].mixtures[0]

    @property
    def name(self) -> str:
        "A label for people, if the model has one for each step."
        names = [name for part in self.parts for name in part.names]
        return ", then ".join(names) if all(names) else ""

    def save(self, path: str | Path) -> None:
        "Write one file, which `Model.load_hypothesis` reads. Only an earlier hypothesis is replaced."
        path = as_path("path", path)
        check_replaceable(path, "hypothesis", lambda _: _holds_a_hypothesis(path), path.parent)
        tensors = {}
        for number, step in enumerate(self.steps):
            tensors[f"{number}/vectors"] = step.mixture.vectors.clone()  # a file cannot hold one tensor twice
            tensors[f"{number}/log_weights"] = step.mixture.log_weights.clone()
        model = {"task": self.checkpoint.task.name, "sha256": self.checkpoint.fingerprint()}
        parts = [{"names": part.names, **_frame_as_json(part.frame)} for part in self.parts]
        with writing(path):
            write_atomically(path, pack_tensors(tensors, {"format": FORMAT, "model": model, "hypothesis": parts}))

    def __repr__(self) -> str:
        steps = ", then ".join(step.name or UNNAMED for step in self.steps)
        return f"Hypothesis({self.checkpoint.task.name!r}: {steps})"

    def _repr_png_(self) -> bytes:
        from abduction_tx.viz import hypothesis_png

        return hypothesis_png(self)


def check_hypothesis(role: str, hypothesis: Any, checkpoint: Checkpoint) -> None:
    "Refuse anything but a hypothesis of this model, since its vectors mean nothing to other weights."
    if not isinstance(hypothesis, Hypothesis):
        raise AbductionError(f"{role} is of type {type(hypothesis).__name__}; use a Hypothesis")
    own = hypothesis.checkpoint
    if own.network is not checkpoint.network and own.fingerprint() != checkpoint.fingerprint():
        raise AbductionError(f"{role} belongs to another model ({own.task.name}); infer it again with this one")


def _frame_as_json(frame: Frame) -> dict[str, Any]:
    examples = [(pair.input, pair.output) for pair in frame.episode.examples]
    queries = [pair.input for pair in frame.episode.queries]
    symbols = asdict(frame.renaming) if frame.renaming else None
    return {"examples": examples, "queries": queries, "view": asdict(frame.view), "symbols": symbols}


def _frame_from_json(stored: dict[str, Any]) -> Frame:
    view = View(**stored["view"] | {"colours": tuple(stored["view"]["colours"])})
    symbols = stored["symbols"]
    renaming = Renaming(**symbols | {"constants": tuple(symbols["constants"])}) if symbols else None
    return Frame(Episode.of(stored["examples"], stored["queries"]), view, renaming)


def _holds_a_hypothesis(path: Path) -> bool:
    try:
        return "hypothesis" in (read_tensors(path)[1] or {})
    except AbductionError:
        return False


def read_hypothesis(path: str | Path, checkpoint: Checkpoint, device: torch.device) -> Hypothesis:
    "The hypothesis in a file, if this model inferred it."
    path = as_path("path", path)
    tensors, stored = read_tensors(path)
    if stored is None or "hypothesis" not in stored:
        raise AbductionError(f"{path}: not a hypothesis; give a file that Hypothesis.save wrote")
    try:
        if stored["format"] > FORMAT:
            raise AbductionError(f"{path}: format {stored['format']} is newer than {FORMAT}; upgrade abduction_tx")
        if stored["model"]["sha256"] != checkpoint.fingerprint():
            raise AbductionError(
                f"{path}: mismatched model: other weights inferred it, for the task {stored['model']['task']!r}; "
                "load that model, or infer it again with this one"
            )
        parts = []
        first = 0
        for part in stored["hypothesis"]:
            numbers = range(first, first + len(part["names"]))
            mixtures = [Mixture(tensors[f"{n}/vectors"], tensors[f"{n}/log_weights"]).to(device) for n in numbers]
            parts.append(Part(_frame_from_json(part), tuple(mixtures), tuple(part["names"])))
            first = numbers.stop
    except (KeyError, TypeError) as error:
        raise AbductionError(f"{path}: damaged: its steps are not as described; restore it from a copy") from error
    return Hypothesis(checkpoint, tuple(parts))
