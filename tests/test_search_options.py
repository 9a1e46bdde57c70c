"""Each search reads its own options and refuses the rest, and counts and explains what it did."""

import math
from dataclasses import replace

import pytest
import torch

from abduction_tx import AbductionError, Episode, evaluate, load
from abduction_tx.io.files import read_text
from abduction_tx.records import read_record
from abduction_tx.replays import replay
from abduction_tx.search.gradient import SearchConfig, adam_direction, gradient_search
from abduction_tx.solutions import make_solution
from abduction_tx.solving import find_voters, prepare

ARC, SHORT, ROWS = load("arc"), load("arc-short"), load("rows")
(CHAINED,) = read_text("681489 -> 489681\n166476335 -> 476335166\n351824 -> 824351\n593362166 -> ?\n984186 -> ?")


@pytest.mark.parametrize(
    ("model", "search", "option"),
    [
        *((ROWS, None, option) for option in ({"optimizer": "ascent"}, {"starts": 2}, {"clip": 1})),
        *((ROWS, None, option) for option in ({"stop_early": False}, {"tolerance": 1}, {"method": "none"})),
        (ROWS, "none", {"steps": 5}),
        (ROWS, "none", {"chain_above": 1}),
        (ROWS, "chain", {"views": 4}),
        (ARC, "chain", {"starts": 2}),
        (ARC, "gradient", {"depth": 3}),
        (ARC, "gradient", {"views": 4}),
        (ARC, "gradient", {"give_up": 3}),
        (SHORT, "gradient", {"hold_out": True}),
        (SHORT, None, {"optimizer": "ascent"}),
    ],
)
def test_an_option_that_would_not_be_read_is_refused(model, search, option):
    with pytest.raises(AbductionError, match=f"does not read {next(iter(option))}; it reads"):
        model.solver(search, **option)


def test_a_record_lists_only_the_options_that_were_read(tmp_path):
    evaluate(ROWS, "validation", 1, steps=1, views=2, record=tmp_path / "score.json", progress=False)
    listed = read_record(tmp_path / "score.json")["budget"]["search"]
    assert (listed["method"], listed["steps"], listed["views"]) == ("noisy", 1, 2)
    assert not listed.keys() & {"optimizer", "starts", "clip", "stop_early", "tolerance"}


@pytest.mark.parametrize("bad", [{"steps": 2.5}, {"rate": 0}, {"tolerance": math.nan}, {"starts": 0}])
def test_a_bad_value_is_refused(bad):
    with pytest.raises(AbductionError, match=next(iter(bad))):
        SearchConfig(**bad)


def test_a_search_that_the_model_cannot_run_is_refused():
    with pytest.raises(AbductionError, match="no library to chain"):
        load("grammar").solver("chain")
    with pytest.raises(AbductionError, match="search is 'beam'; use gradient"):
        SHORT.solver("beam")


def test_one_view_keeps_the_chain_and_its_steps_count_once():
    (refined,) = read_text("00330000 -> 00033000\n05550000 -> 00555000\n00077000 -> 00770000\n00440000 -> ?")
    solver = ROWS.solver(views=1, steps=4)
    ((searched, chained),) = find_voters(ROWS, solver, [prepare(ROWS.task, refined)])
    assert chained.answer.between and chained.answer.found.steps > 0
    assert ROWS.solve(refined, views=1, steps=4).steps == 4 + chained.answer.found.steps


@pytest.mark.parametrize("unsure", [0, 1])
def test_each_query_has_the_intermediate_rows_of_its_own_winner(unsure):
    ((searched, chained),) = find_voters(ROWS, ROWS.solver(views=1, steps=2), [prepare(ROWS.task, CHAINED)])
    log_probs = chained.answer.log_probs.clone()
    log_probs[3 + unsure] = -math.log(11)  # the chain has no opinion on this query
    voters = [searched, replace(chained, answer=replace(chained.answer, log_probs=log_probs))]
    solution = make_solution(ROWS.checkpoint, CHAINED, voters, "noisy")
    assert len(solution.chain) == 2
    assert not solution.intermediates[unsure] and len(solution.intermediates[1 - unsure]) == 1


@pytest.mark.parametrize("search", ["gradient", "noisy"])
def test_a_search_takes_the_same_path_alone_and_in_company(search):
    episodes = SHORT.task.draw(3, "validation")
    alone = SHORT.solve(episodes[0], search, steps=3).hypothesis.mixture
    together = next(SHORT.solve_many(episodes, search, steps=3)).hypothesis.mixture
    assert (alone.vectors - together.vectors).abs().median() < 1e-4


def test_further_starts_are_repeatable_and_counted():
    (episode,) = SHORT.task.draw(1, "validation")
    first, again = (SHORT.solve(episode, "gradient", steps=1, starts=3) for _ in range(2))
    assert first.steps == 3 and torch.equal(first.hypothesis.mixture.vectors, again.hypothesis.mixture.vectors)


def test_our_adam_is_torchs():
    point = torch.zeros(1, 5, requires_grad=True)
    optimizer = torch.optim.Adam([point], 1.0, betas=(0.9, 0.9))
    ours, moments = torch.zeros(1, 5), torch.zeros(1, 2, 5)
    for step, gradient in enumerate(torch.randn(4, 1, 5, generator=torch.Generator().manual_seed(0))):
        point.grad = gradient
        optimizer.step()
        ours -= adam_direction(gradient, moments, step)
    assert torch.allclose(ours, point, atol=1e-5)


@pytest.mark.parametrize(("name", "search"), [("arc", "chain"), ("arc-short", "gradient"), ("arc-short", "noisy")])
def test_solving_works_in_inference_mode(name, search):
    (episode,) = load(name).task.draw(1, "validation")
    wanted = load(name).solve(episode, search, steps=2)
    with torch.inference_mode():
        model = load(name)
        assert model.solve(episode, search, steps=2) == wanted
        inputs, outputs = model.task.encode(episode).shown()
        start = model.network.hypothesise(inputs, outputs)
        assert gradient_search(model.network, start, inputs, outputs, SearchConfig(steps=1)).steps == 1


@pytest.mark.parametrize("search", ["gradient", "noisy"])
def test_a_replay_ends_at_the_answer(search):
    (episode,) = SHORT.task.draw(1, "validation")
    played = replay(SHORT, episode, search, steps=4)
    assert played.solution == SHORT.solve(episode, search, steps=4)
    assert len(played.frames) == 5 and played.frames[played.best].predictions == played.solution.predictions
    assert played.frames[0].predictions == SHORT.solve(Episode(episode.examples, episode.queries), "none").predictions
