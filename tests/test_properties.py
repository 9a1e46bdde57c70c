"""Seeded properties of reading, writing and solving."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pytest
import torch

from abduction_tx import load
from abduction_tx.checkpoints import Checkpoint
from abduction_tx.default_models import choose_model
from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_episodes, scan_episodes, write_episodes
from abduction_tx.models.abduction import AbductionTransformer, ModelConfig
from abduction_tx.solving import Model, prepare
from abduction_tx.tasks.registry import get_task

TASKS = ("arc", "arc-wide", "sraven-90", "grammar")
DEFAULT_TASKS = ("rows", "grids", "sraven-90", "grammar")
FORMATS = [("rows", "json"), ("rows", "typed"), ("grids", "json"), ("grids", "typed")]
FORMATS += [("words", "json"), ("words", "typed"), ("words", "lake-baroni")]
VOCABULARY = ["dax", "RED", "thé", "два", "赤", "नीला", "🔴", "<b>", "$x$", "it's", 'a"b', "c\\d", "and/or", "in"]
SPLINTERS = [*'{}[]",:#?*/-> \n\r\0\ufeff\x1b', "null", "true", "1e999", "-1", "10", "0.5", "{}", "[]", "[[]]", '""']
SPLINTERS += ['"\\ud800"', '"id":', '"train":', "->", "IN:", "OUT:", "*QUERY*", "*SUPPORT*", "²", "٣", "é"]
SEARCH = {"search": "gradient", "steps": 3, "stop_early": False}


def random_episode(kind, rng):
    def item(height):
        if kind == "words":
            return rng.choices(VOCABULARY[: rng.randint(1, len(VOCABULARY))], k=rng.randint(1, 8))
        rows = [rng.choices(range(8), k=width) for _ in range(height)]
        return rows if kind == "grids" else rows[0]

    width = 4 if kind == "grids" else rng.randint(1, 12)
    examples = tuple(Pair(item(2), item(1)) for _ in range(rng.randint(1, 4)))
    return Episode(examples, tuple(Pair(item(2), rng.choice([None, item(1)])) for _ in range(rng.randint(1, 3))), "p")


def mutate(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 3, 20, len(content)])
        insert = rng.choice([b"", rng.randbytes(1), content[start:end] * 2, *[rng.choice(SPLINTERS).encode()] * 3])
        content = content[:start] + insert + content[end:]
    return content


@pytest.mark.parametrize(("kind", "format"), FORMATS)
def test_read_after_write_gives_the_same_episodes(tmp_path, kind, format):
    rng, path = random.Random(0), tmp_path / "p.txt"
    for _ in range(40):
        episodes = [random_episode(kind, rng) for _ in range(1 if format == "typed" else rng.randint(1, 4))]
        write_episodes(path, episodes, format)
        assert [replace(episode, id="p") for episode in read_episodes(path)] == episodes


load_once = cache(load)


@pytest.mark.parametrize(("kind", "format"), FORMATS)
def test_a_mutated_file_gives_an_episode_or_one_line(tmp_path, kind, format):
    rng, path, outcomes = random.Random(1), tmp_path / "p.txt", set()
    tasks = [get_task(name) for name in (*TASKS, "rows", "grids")]
    for _ in range(8):
        write_episodes(path, [random_episode(kind, rng) for _ in range(1 if format == "typed" else 2)], format)
        clean = path.read_bytes()
        for _ in range(40):
            path.write_bytes(mutate(clean, rng))
            entries = list(scan_episodes(path))
            assert entries
            for entry in entries:
                outcomes.add(type(entry.content))
                if isinstance(entry.content, AbductionError):
                    assert str(entry.content).startswith(str(path)) and "\n" not in str(entry.content)
                    continue
                assert choose_model(entry.content, load_once).name in DEFAULT_TASKS
                with suppress(AbductionError):
                    assert prepare(rng.choice(tasks), entry.content).examples == len(entry.content.examples)
    assert outcomes == {Episode, AbductionError}


@cache
def small_model(name):
    "Random weights throughout, so that no path through the network starts at zero."
    task, generator = get_task(name), torch.Generator().manual_seed(0)
    network = AbductionTransformer(task, ModelConfig(width=32, hidden=32, decoder_layers=1)).requires_grad_(False)
    for parameter in network.parameters():
        parameter.copy_(0.3 * torch.randn(parameter.shape, generator=generator))
    return Model(Checkpoint(network.double().eval(), task, {}))


def assert_same(first, second, tolerance=0.0):
    assert first.predictions == second.predictions
    for part in ("vectors", "log_weights"):
        ours, theirs = (
            getattr(first.hypothesis.steps[0].mixture, part),
            getattr(second.hypothesis.steps[0].mixture, part),
        )
        assert ours.dtype == torch.float64
        torch.testing.assert_close(ours, theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", TASKS)
def test_the_order_of_examples_and_the_answer_do_not_matter(name):
    model, rng = small_model(name), random.Random(2)
    for episode in model.task.draw(2, "validation", seed=3):
        solution = model.solve(episode, starts=2, **SEARCH)
        turn = rng.randrange(1, len(episode.examples))
        shuffled = replace(episode, examples=episode.examples[turn:] + episode.examples[:turn])
        hidden = replace(episode, queries=tuple(Pair(query.input) for query in episode.queries))
        wrong = replace(episode, queries=tuple(Pair(q.input, episode.examples[0].output) for q in episode.queries))
        for other in (shuffled, hidden, wrong):
            assert_same(solution, model.solve(other, starts=2, **SEARCH))


@pytest.mark.parametrize("name", TASKS)
def test_the_batch_does_not_matter(name):
    model = small_model(name)
    episodes = model.task.draw(4, "validation", seed=4)
    episodes += episodes[:1] + [replace(episodes[0], examples=episodes[0].examples[::-1], id="twin")]
    refused, *together = model.solve_many([Episode((), ()), *episodes], **SEARCH)
    assert isinstance(refused, AbductionError)
    for episode, solution in zip(episodes, together, strict=True):
        assert solution.steps == 3
        assert_same(solution, model.solve(episode, **SEARCH), tolerance=1e-8)
