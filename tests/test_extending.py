"""A search, an architecture or a task from somebody else's package works without touching ours."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from toy_task import Add, train_toy, weights

from abduction_tx import AbductionError, Batch, Episode, Found, Search, Task, evaluate, load, viz
from abduction_tx.models.abduction import AbductionTransformer
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.records import read_record
from abduction_tx.search.base import GradientSearch
from abduction_tx.tasks.base import PAD

SHORT = load("arc-short")
EPISODES = SHORT.task.draw(3, "validation")


@dataclass(frozen=True)
class Shrinking(Search):
    factor: float = 0.5

    def __call__(self, network, guesses, inputs, outputs):
        shrunk = Mixture(guesses.vectors * self.factor, guesses.log_weights)
        return [Found(shrunk[[each]], 1, (Found(guesses[[each]]),)) for each in range(len(inputs))]


def test_a_search_brings_its_own_options_and_leaves_ours_alone(tmp_path):
    search, before = Shrinking(0.25), SHORT.solve(EPISODES[0], "gradient", steps=2)
    solution, guess = SHORT.solve(EPISODES[0], search), SHORT.infer(EPISODES[0], "none")
    assert solution.search == "Shrinking" and torch.equal(
        solution.hypothesis.mixture.vectors, guess.mixture.vectors / 4
    )
    evaluate(SHORT, "validation", 2, search, record=tmp_path / "score.json", progress=False)
    assert read_record(tmp_path / "score.json")["budget"]["search"]["factor"] == 0.25
    assert vars(search) == {"factor": 0.25} and SHORT.solve(EPISODES[0], "gradient", steps=2) == before
    assert SHORT.solve(EPISODES[0], GradientSearch(steps=2)).predictions == before.predictions


def test_it_is_played_and_may_vote_in_views():
    (trace,) = viz.Scrubber(SHORT, EPISODES[0], search=Shrinking()).traces
    assert (trace.last, trace.best) == (1, 1) and trace.solution == SHORT.solve(EPISODES[0], Shrinking())
    assert viz.Scrubber(trace).traces[0].solutions == trace.solutions
    puzzle = Episode.of([([1, 2, 3], [7, 7]), ([4, 5], [1, 0, 9])], [[6, 1]])
    assert load("rows").solve(puzzle, Shrinking(), views=4, chain_above=0).steps == 3


class Forgetful(Search):
    def __call__(self, network, guesses, inputs, outputs):
        return guesses


@pytest.mark.parametrize(
    ("search", "options", "message"),
    [
        (Shrinking(), {"factor": 2}, "does not read factor"),
        (Shrinking, {}, "an instance"),
        (Forgetful(), {}, "a Found"),
    ],
)
def test_a_search_that_is_misused_is_named(search, options, message):
    with pytest.raises(AbductionError, match=message):
        SHORT.solve(EPISODES[0], search, **options)


class Tempered(AbductionTransformer):
    def __init__(self, task, config):
        super().__init__(task, config)
        self.temperature = torch.nn.Parameter(torch.ones(1))

    def decode(self, hypothesis, inputs, outputs, visible=None):
        return (super().decode(hypothesis, inputs, outputs, visible) / self.temperature).log_softmax(-1)


def test_an_architecture_trains_resumes_loads_and_is_tuned(tmp_path):
    train_toy(tmp_path / "run", arch=Tempered, stop_after=0)
    model = train_toy(tmp_path / "run", arch=Tempered)
    assert model.network.temperature != 1 and "--arch Tempered" in model.info["command"]
    assert torch.equal(weights(load(tmp_path / "run", Add(), arch=Tempered)), weights(model))
    for name, start in {"a": {"init": model}, "b": {"init": tmp_path / "run", "arch": Tempered}}.items():
        assert type(train_toy(tmp_path / name, **start).network) is Tempered
    with pytest.raises(AbductionError, match="pass that class as arch="):
        load(tmp_path / "run", Add())
    with pytest.raises(AbductionError, match="arch Tempered, not abduction"):
        train_toy(tmp_path / "run")
    with pytest.raises(AbductionError, match="mismatched architecture"):
        load("arc-short", arch=Tempered)


@pytest.mark.parametrize("arch", [torch.nn.Linear, type("Namesake", (AbductionTransformer,), {"arch": "lpn"})])
def test_a_class_that_cannot_be_an_architecture_is_refused(arch, tmp_path):
    with pytest.raises(AbductionError, match="arch"):
        train_toy(tmp_path, arch=arch)


def test_evaluate_takes_a_list():
    episodes = SHORT.task.draw(6, "train")
    assert evaluate(SHORT, iter(episodes), search="none") == evaluate(SHORT, "train", 6, "none")
    too_long = Episode(episodes[0].examples, load("arc").task.draw(1)[0].queries)
    assert len(evaluate(SHORT, [episodes[0], too_long], search="none").unsuitable) == 1
    for bad, message in [([], "some episodes"), (["a.txt"], "files="), ([episodes[0].canonical()], "no answer")]:
        with pytest.raises(AbductionError, match=message):
            evaluate(SHORT, bad)


def spoiled(change):
    return type("Spoiled", (Add,), {"sample": lambda self, *arguments: change(Add.sample(self, *arguments))})()


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (Task(), "needs name"),
        (Add().variant(symbols=7.0), "needs symbols"),
        (type("Idle", (Add,), {"sample": Task.sample})(), "no sample method"),
        (spoiled(lambda batch: (batch.inputs, batch.outputs)), "not a Batch"),
        (spoiled(lambda batch: replace(batch, inputs=np.array(batch.inputs.tolist()))), "inputs that are not a tensor"),
        (spoiled(lambda batch: replace(batch, outputs=batch.outputs.float())), "outputs that are not a tensor"),
        (spoiled(lambda batch: replace(batch, outputs=batch.outputs + 1)), "to 7, but its symbols are 0 to 6"),
        (spoiled(lambda batch: replace(batch, outputs=batch.outputs[:, :2])), "outputs of shape"),
        (spoiled(lambda batch: replace(batch, examples=3)), "an example and a query"),
        (spoiled(lambda batch: replace(batch, rules=("one",))), "1 rules"),
        (spoiled(lambda batch: Batch(batch.inputs[..., :4], batch.outputs, 2)), "refuses an episode that it drew"),
        (spoiled(lambda batch: Batch(batch.inputs * 0 + PAD, batch.outputs, 2)), "refuses an episode that it drew"),
    ],
)
def test_a_faulty_task_is_refused_before_it_claims_a_folder(task, message, tmp_path):
    with pytest.raises(AbductionError, match=message):
        train_toy(tmp_path / "run", task)
    assert not (tmp_path / "run").exists()
