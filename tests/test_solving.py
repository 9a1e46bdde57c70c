"""A model obeys or refuses what it is given, warns of answers that it cannot know, and hands each over when ready."""

import pytest
import torch

from abduction_tx import AbductionError, Episode, Hardware, get_task, load, train
from abduction_tx.cli import main
from abduction_tx.io.files import read_text
from abduction_tx.models.abduction import ModelConfig
from abduction_tx.training.recipes import Recipe

ARC, GRAMMAR = load("arc"), load("grammar")
UNSEEN = ARC.task.draw(1, "validation")[0]


def warnings(*lines):
    (episode,) = read_text("\n".join(lines), "typed")
    return GRAMMAR.solve(episode, "none").warnings


def test_a_word_that_no_example_shows_is_named():
    examples = ("sun -> YELLOW", "sun twice -> YELLOW YELLOW")
    (warning,) = warnings(*examples, "sun twcie -> ?")
    assert "'twcie'" in warning and "'twice'" in warning
    assert warnings(*examples, "sun -> ?", "moon twice -> ?")[0].startswith("query 2: no example shows the word 'moon'")
    assert not warnings(*examples, "sun twice -> ?")


def test_an_answer_at_the_limit_says_so():
    examples = ("a -> RED", "b -> BLUE", "a thrice -> RED RED RED", "b thrice -> BLUE BLUE BLUE")
    assert "limit of 8" in warnings(*examples, "a thrice b thrice a thrice -> ?")[0]
    assert not warnings(*examples, "a thrice b -> ?")


@pytest.mark.parametrize(
    "call",
    [
        lambda: ARC.solve([UNSEEN]),
        lambda: ARC.solve("examples/fill.txt"),
        lambda: list(ARC.solve_many(UNSEEN)),
        lambda: ARC.solve(UNSEEN, steps=2.5),
        lambda: ARC.solve(UNSEEN, rate="fast"),
        lambda: ARC.solve(UNSEEN, stop_early="no"),
        lambda: ARC.solve(UNSEEN, ["none"]),
        lambda: ARC.solve(Episode([([1], [1])], [[1]])),
        lambda: ARC.solve(Episode.of([(1, 2)], [3])),
        lambda: load("arc", device=f"cuda:{torch.cuda.device_count()}"),
        lambda: load("arc", device="abacus"),
        lambda: load("arc", task="arc"),
        lambda: get_task(["arc"]),
        lambda: ARC.task.draw(2.5),
        lambda: ARC.task.draw(1, seed=-1),
        lambda: GRAMMAR.task.draw(1, seed="a"),
        lambda: ModelConfig(mean="unoin"),
        lambda: Recipe(steps=2.5),
        lambda: Recipe(split=3),
        lambda: Recipe(model="small"),
    ],
)
def test_bad_input_raises_our_error(call):
    with pytest.raises(AbductionError):
        call()


@pytest.mark.parametrize(
    "words",
    [
        ["arc", "--seed", "9" * 30],
        ["arc", "--width", "300000000"],
        ["arc", "--batch-size", "9" * 12],
        ["sraven-90", "--tokens-per-component", "2"],
    ],
)
def test_a_run_that_cannot_start_claims_no_folder(words, tmp_path, capsys):
    assert main(["train", *words, "--device", "cpu", "--out", str(tmp_path / "run")]) == 1
    assert words[1].strip("-").replace("-", "_") in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_largest_seed_trains(tmp_path):
    model = train("sraven-1", tmp_path, seed=2**64 - 1, steps=1, batch_size=1, progress=False, hardware=Hardware("cpu"))
    assert model.info["cost"]["steps"] == 1


def test_a_chain_is_handed_over_before_the_next_episode_is_read():
    def episodes():
        yield ARC.task.draw(1, "translate1")[0]
        raise AssertionError("read too early")

    assert next(ARC.solve_many(episodes(), "chain")).correct
