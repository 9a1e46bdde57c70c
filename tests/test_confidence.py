"""No model is confident of a non-answer, and a query that an example answers gets that answer."""

from dataclasses import replace

import pytest

from abduction_tx import Episode, Pair, evaluate, load, write_episodes
from abduction_tx.io.files import read_text
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.tasks.words import Vocabulary, Words


def typed(lines):
    return read_text(lines.replace(" ¦ ", "\n"))[0]


@pytest.mark.parametrize(
    ("name", "puzzle", "cause"),
    [
        ("grammar", "sun -> YELLOW ¦ sea -> BLUE ¦ sun twice -> YELLOW YELLOW ¦ sae twice -> ?", "'sae'"),
        ("grammar", "a -> RED ¦ b -> BLUE ¦ a x -> RED RED RED ¦ a x b x a x -> ?", "limit of 8"),
        ("rows", f"12 -> 1212 ¦ 345 -> 345345 ¦ 6078 -> 60786078 ¦ {'12345' * 11} -> ?", "limit of 96"),
        ("grids", f"1/2 -> 11/22 ¦ 34/56 -> 3344/5566 ¦ {'12' * 8}/{'34' * 8} -> ?", "limit of 30"),
    ],
)
def test_a_placeholder_or_a_cut_answer_has_no_confidence(name, puzzle, cause):
    solution = load(name).solve(typed(puzzle), "none", views=1)
    assert solution.confidence[0] <= 0.01 and cause in solution.warnings[0]


def test_a_sentence_that_does_not_end_is_doubted():
    task, episode = Words(Vocabulary(["a", "b"], 2, 2)), typed("a -> b ¦ b -> ?")
    assert "cut short" in task.doubts(episode, episode.queries[0], ("a", "a", "a"))[0]
    assert not task.doubts(episode, episode.queries[0], ("a", "a"))


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_examples_that_contradict_each_other_are_named_and_no_answer_is_trusted(name):
    model = load(name)
    (episode,) = model.task.draw(1, "train", seed=2)
    first, second, *rest = episode.examples
    other = next(pair.output for pair in (second, *rest) if pair.output != first.output)
    examples = (first, Pair(first.input, other), *rest)
    solution = model.solve(Episode(examples, (episode.queries[0], Pair(first.input))), "none", views=1)
    assert max(solution.confidence) < 0.5 and not solution.explains_examples
    assert solution.warnings[0].startswith("examples 1 and 2 contradict each other")


def test_a_query_that_is_an_examples_input_is_looked_up_but_not_scored_so(tmp_path):
    puzzle = typed("12/30 -> 55/17 ¦ 40/06 -> 28/93 ¦ 77/01 -> 60/42 ¦ 40/06 -> ? ¦ 11/11 -> ?")
    model = load("grids")
    solution = model.solve(puzzle, "none")
    assert solution.predictions[0] == ((2, 8), (9, 3)) and solution.from_example == (True, False)
    assert solution.confidence[0] == 1 and solution.confidence[1] < 0.5
    write_episodes(tmp_path / "repeat.json", [replace(puzzle, queries=puzzle.examples[1:2])])
    assert evaluate(model, files=tmp_path / "repeat.json", progress=False).accuracy == 0
