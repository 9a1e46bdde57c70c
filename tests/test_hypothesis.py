"""A hypothesis answers in the user's terms, composes, starts a search, and is kept in a file for its model."""

import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import safetensors.torch
import torch

import abduction_tx
from abduction_tx import AbductionError, Episode, viz
from abduction_tx.replays import replay
from abduction_tx.tasks.views import View
from abduction_tx.tensor_files import pack_tensors, read_tensors

load = cache(abduction_tx.load)
FIXTURES = Path(__file__).parent / "fixtures"
ROWS = [[3, 1, 0, 2, 0, 0], [0, 5, 5, 0, 7, 4, 0], [8, 0, 0, 6, 9], [2, 0, 4, 4, 0, 1, 0, 0]]
NEW = [0, 9, 0, 3, 6, 0, 0]


def inferred(rule, **options):
    return load("rows").infer([(row, rule(row)) for row in ROWS], **options)


def packed(row):
    return [cell for cell in row if cell]


def reverse(row):
    return row[::-1]


@pytest.mark.parametrize(
    "name", ["arc", "arc-short", "arc-wide", "arc-lpn", "arc-decoder-only", "rows", "grids", "grammar", "sraven-90"]
)
def test_it_gives_the_solutions_answer_also_from_a_file_and_draws_itself(name, tmp_path):
    model = load(name)
    for episode in model.task.draw(3, "train", seed=1):
        solution = model.solve(episode, "none", look_up=False)
        solution.hypothesis.save(tmp_path / "rule")
        for hypothesis in (solution.hypothesis, model.load_hypothesis(tmp_path / "rule")):
            assert hypothesis(episode.queries[0].input) == solution.predictions[0]
    assert hypothesis._repr_png_().startswith(b"\x89PNG")


def test_it_answers_new_inputs_whichever_view_won():
    hypotheses = {rule: inferred(rule) for rule in (packed, reverse, lambda row: [0, *row[:-1]])}
    assert any(each.parts[0].frame.view != View() for each in hypotheses.values())
    assert all(list(hypothesis(NEW)) == rule(NEW) for rule, hypothesis in hypotheses.items())


def test_infer_takes_an_episode_or_its_pairs():
    model = load("arc-short")
    (episode,) = model.task.draw(1, "translate1")
    for examples in (episode, episode.examples, replace(episode, queries=())):
        assert model.infer(examples)(episode.queries[0].input) == episode.queries[0].output


def test_two_compose_in_order_and_come_apart_again(tmp_path):
    both = inferred(packed).then(inferred(reverse))
    both.then(both).save(tmp_path / "twice")
    assert both(NEW) == (6, 3, 9) and [step(NEW) for step in both.steps] == [(9, 3, 6), tuple(NEW[::-1])]
    assert load("rows").load_hypothesis(tmp_path / "twice")(NEW) == (9, 3, 6)
    with pytest.raises(AbductionError, match="has 2 steps"):
        _ = both.mixture


def test_a_chain_is_a_hypothesis_with_named_steps():
    model = load("arc-short")
    solution = model.solve(model.task.draw(1, "invert>translate4")[0])
    query = solution.episode.queries[0].input
    first, second = solution.hypothesis.steps
    assert (first.name, second.name) == solution.chain
    assert first(query) == solution.intermediates[0][0] and solution.hypothesis(query) == solution.predictions[0]


@pytest.mark.parametrize("search", ["none", "gradient", "noisy"])
def test_a_search_starts_from_it(search):
    model = load("arc-short")
    shift = model.infer(model.task.draw(1, "translate1")[0])
    (other,) = model.task.draw(1, "colorshift")
    played = replay(model, replace(other, examples=other.examples[:2]), search, start=shift)
    assert torch.equal(played.path.vectors[0], shift.mixture.vectors)
    assert played.frames[0].predictions == (shift(other.queries[0].input),)
    assert played.solution.explains_examples == (search != "none")


@pytest.mark.parametrize("search", ["none", None, "chain"])
def test_a_start_of_two_steps_keeps_its_first(search):
    both = inferred(packed).then(inferred(reverse))
    episode = Episode.of([(row, packed(row)[::-1]) for row in ROWS[:3]], [NEW])
    solution = load("rows").solve(episode, search, start=both)
    assert solution.episode == episode and solution.predictions == ((6, 3, 9),) == (solution.hypothesis(NEW),)
    assert solution.intermediates[0][0] == (9, 3, 6) and len(solution.chain) == len(solution.hypothesis.steps)


def test_the_attention_that_is_drawn_is_the_decoders():
    model = load("arc-short")
    (episode,) = model.task.draw(1, "translate1")
    hypothesis = model.infer(episode)
    cross, read = model.network.blocks[1].cross, []
    shares = viz.decoder_attention(hypothesis, episode.queries[0].input)[1]
    with cross.out.register_forward_pre_hook(lambda _, arguments: read.append(arguments[0])):
        hypothesis(episode.queries[0].input)  # its last pass is over all the tokens
    values = cross.remember(hypothesis.mixture).values
    assert torch.allclose((shares @ values).transpose(0, 1).flatten(1), read[-1][0], atol=1e-4)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("colour 12", lambda rule: rule([12, 0])),
        ("of type int", lambda rule: rule(3)),
        ("use a Hypothesis", lambda rule: rule.then(sorted)),
        ("another model", lambda rule: rule.then(inferred(reverse, search="none"))),
        ("another model", lambda rule: load("arc").infer([([1], [1])], start=rule)),
        ("use a Hypothesis", lambda rule: load("arc").infer([([1], [1])], start=rule.mixture)),
        ("no examples", lambda rule: load("arc").infer([])),
        ("list of \\(input, output\\)", lambda rule: load("arc").infer(3)),
        ("use a path", lambda rule: rule.save(None)),
    ],
)
def test_bad_input_is_refused(message, call):
    with pytest.raises(AbductionError, match=message):
        call(load("arc-short").infer([([1, 0], [0, 1])], "none"))


@pytest.fixture
def stored(tmp_path):
    return shutil.copy(FIXTURES / "hypothesis_1" / "twice.safetensors", tmp_path / "rule")


def owner():
    return load(FIXTURES / "format_1" / "checkpoint")


def test_a_file_of_format_1_opens(stored):
    "Never regenerate the fixture: mend the reader."
    (puzzle,) = abduction_tx.read_episodes(FIXTURES / "format_1" / "puzzle.txt")
    twice, once = owner().load_hypothesis(stored), owner().infer(puzzle, "none")
    query = puzzle.queries[0]
    assert twice.steps[0](query.input) == query.output and twice(query.input) == once(query.output)
    assert torch.allclose(twice.steps[1].mixture.vectors, once.mixture.vectors, atol=1e-4)


def resealed(path, **changes):
    tensors, description = read_tensors(path)
    return pack_tensors(tensors, description | changes)


@pytest.mark.parametrize(
    ("message", "damage"),
    [
        ("truncated", lambda path: path.read_bytes()[:-9]),
        ("truncated", lambda path: b""),
        ("damaged", lambda path: path.read_bytes()[:-4] + b"1234"),
        ("not a hypothesis", lambda path: safetensors.torch.save({"theirs": torch.ones(3)})),
        ("not a hypothesis", lambda path: (FIXTURES / "format_5" / "checkpoint" / "weights.safetensors").read_bytes()),
        ("format 2 is newer than 1", lambda path: resealed(path, format=2)),
        ("damaged", lambda path: resealed(path, hypothesis=[{"names": ["a"] * 3}])),
    ],
)
def test_a_damaged_file_is_named(stored, message, damage):
    stored.write_bytes(damage(stored))
    with pytest.raises(AbductionError, match=f"rule: {message}"):
        owner().load_hypothesis(stored)


def test_another_model_refuses_the_file(stored):
    with pytest.raises(AbductionError, match="mismatched model"):
        load("arc").load_hypothesis(stored)


def test_saving_replaces_nothing_but_a_hypothesis(stored, tmp_path):
    hypothesis = owner().load_hypothesis(stored)
    weights = shutil.copy(FIXTURES / "format_5" / "checkpoint" / "weights.safetensors", tmp_path / "weights")
    before = weights.read_bytes()
    for path, message in [
        (weights, "not replaced"),
        (tmp_path, "not replaced"),
        (tmp_path / "no/rule", "cannot write"),
    ]:
        with pytest.raises(AbductionError, match=message):
            hypothesis.save(path)
    assert weights.read_bytes() == before
