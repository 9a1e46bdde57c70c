"""A library is found without rule names, also in a user's episodes, and its chains solve new compositions."""

import json
from dataclasses import replace

import pytest
import torch
from toy_task import train_toy

from abduction_tx import AbductionError, Episode, Hardware, load, train, viz
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.records import read_record
from abduction_tx.search.answers import join
from abduction_tx.search.library import can_chain, choose_library
from abduction_tx.tasks.arc.task import ArcShort
from abduction_tx.viz.film import step_sheet

SHORT = load("arc-short")


class ThreeRules(ArcShort):
    named = True

    def sample(self, count, split, rng):
        batch = super().sample(count, str(rng.choice(["translate1", "colorshift", "endpoints"])), rng)
        return batch if self.named else replace(batch, rules=())


def test_names_are_only_labels():
    named, nameless = (choose_library(SHORT.network, ThreeRules().variant(named=n), "train", 0, 96) for n in (1, 0))
    assert sorted(named.names) == ["colorshift", "endpoints", "translate1"] and nameless.names == ("",) * 3
    assert torch.equal(named.hypotheses.vectors, nameless.hypotheses.vectors)


def test_a_model_chains_the_rules_of_a_users_episodes_and_stores_none_of_them(tmp_path):
    mine = [replace(each, id="") for rule in ("translate4", "colorshift") for each in SHORT.task.draw(15, rule)]
    settings = {"steps": 2, "batch_size": 16, "held_out": 0, "progress": False, "hardware": Hardware("cpu")}
    trained = train(mine, tmp_path, init="arc-short", **settings)
    assert json.loads((tmp_path / "model.json").read_text())["library"] == {"names": ["", ""]}
    model = load(tmp_path)
    assert torch.equal(model.checkpoint.library.hypotheses.vectors, trained.checkpoint.library.hypotheses.vectors)
    shift = model.infer(mine[0])
    pairs = [(pair.input, shift(pair.output)) for pair in mine[1].examples + mine[1].queries]
    solution = model.solve(Episode.of(pairs[:3], [pairs[3][0]]))
    assert solution.predictions == (pairs[3][1],) and len(solution.chain) == 2


def test_there_is_none_where_nothing_was_learned_or_outputs_are_not_inputs(tmp_path):
    with pytest.raises(AbductionError, match="no library to chain"):
        train_toy(tmp_path).solver("chain")
    models = [load(name) for name in ("grammar", "sraven-90", "arc-decoder-only", "arc-lpn", "grids")]
    assert [can_chain(model.network, model.task) for model in models] == [False, False, False, True, True]


@pytest.mark.parametrize("name", ["arc-plain", "arc-short"])
def test_the_plain_models_keep_a_good_first_guess_and_otherwise_compose(name):
    model = load(name)
    assert list(model.checkpoint.library.names) == read_record(f"{name}/library")["results"]["labels"]
    seen, unseen = (model.solve(model.task.draw(1, rule)[0]) for rule in ("expand", "invert>translate4"))
    assert seen.correct and seen.search == "chain" and not seen.chain
    assert unseen.correct and sorted(unseen.chain) == ["invert", "translate4"] and unseen.steps == 0


def test_a_film_shows_ever_better_chains_and_then_the_refinement():
    one, other = SHORT.task.draw(2, "invert>translate4")
    spoiled = replace(one.examples[0], output=other.examples[0].output)
    trace = viz.trace_search(SHORT, replace(one, examples=(spoiled, *one.examples[1:])), search="chain", steps=2)
    first, *_, miss, _, refined = trace.solutions
    assert not first.chain and "Trying: " in step_sheet(trace, trace.last - 2).remarks[0]
    assert (miss.steps, refined.steps, trace.best) == (0, 2, trace.last)
    assert torch.equal(miss.hypothesis.steps[0].mixture.vectors, refined.hypothesis.steps[0].mixture.vectors)


@pytest.mark.parametrize("examples", [[([0] * 4, [1] * 4)], [([1], [2]), ([1], [3])], [([1, 2], [1, 2])] * 5])
def test_odd_puzzles_get_an_answer_at_any_depth(examples):
    search = SHORT.solver(depth=4, steps=1).search
    library = replace(search.library, hypotheses=search.library.hypotheses[:3], names=search.library.names[:3])
    vars(search)["library"] = library
    assert len(SHORT.solve(Episode.of(examples, [[4, 0]]), search).predictions[0]) == 2


def test_components_that_join_adds_change_nothing():
    inputs, outputs = SHORT.task.encode(SHORT.task.draw(1)[0]).shown()
    whole = SHORT.network.hypothesise(inputs, outputs)
    part = Mixture(whole.vectors[:, :33], whole.log_weights[:, :33])
    padded = join([whole, part])[[1]]
    assert torch.allclose(*(SHORT.network.decode(each, inputs, outputs) for each in (part, padded)), atol=1e-4)
