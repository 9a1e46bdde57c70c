"""The fit of the confidence counts each episode once, keeps related ones in one fold, and reports what users get."""

import shutil
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from abduction_tx import Episode, Pair, get_task, load
from abduction_tx.checkpoints import model_folder
from abduction_tx.cli import main
from abduction_tx.confidence import GUESS, NO_ANSWER, Signs, confidence
from abduction_tx.experiments import calibration
from abduction_tx.experiments.calibration import Answer, answers_of, cross_validated, families
from abduction_tx.experiments.outside import invented
from abduction_tx.records import read_record


@pytest.mark.parametrize("task", ["arc", "sraven-90", "grammar"])
def test_each_episode_comes_once_and_with_all_that_derive_from_it(task):
    found = families(get_task(task), count=12)
    episodes = [replace(episode.canonical(), id="") for family in found for episode in family]
    assert len(set(episodes)) == len(episodes)
    own = found[:12]
    assert sum(map(len, own)) == 24 + 6 + 4  # those that are drawn, those with fewer examples, and the spliced
    for family in own:
        drawn = {pair for episode in family[:2] for pair in episode.examples + episode.queries}
        assert all(drawn.issuperset(episode.examples + episode.queries) for episode in family[2:])


def test_the_puzzles_of_an_invented_rule_are_one_family_and_none_is_unread():
    found = families(get_task("arc"), count=2)
    places = defaultdict(set)
    for number, family in enumerate(found[2:]):
        for episode in family:
            places[episode.id.split("-")[1]].add(number)
    assert len(places) > 150 and all(len(numbers) == 1 for numbers in places.values())
    assert set(invented("unread") + invented("familiar")).isdisjoint(episode for family in found for episode in family)


def test_each_query_is_answered_once_with_one_search_or_the_other():
    model = load("sraven-90")
    found = families(model.task, count=4)
    answers = answers_of(model, found)
    assert sorted(answer.family for answer in answers) == [n for n, family in enumerate(found) for _ in family]
    assert {answer.search for answer in answers} == {"gradient", "none"}


def test_signs_and_limits_give_the_confidence_of_a_solution():
    model = load("grammar")
    (easy,) = model.task.draw(1, "train", seed=0)
    first, second, *rest = easy.examples
    contradictory = Episode((first, Pair(first.input, second.output), *rest), easy.queries)
    unknown_word = Episode(easy.examples, (Pair(("nonsense",), first.output),))
    limits = set()
    for episode in (easy, contradictory, unknown_word):
        answers = answers_of(model, [[episode]])
        claims = [min(confidence(answer.signs, model.info["calibration"]), answer.limit) for answer in answers]
        assert tuple(claims) == model.solve(episode, answers[0].search, look_up=False).confidence
        limits |= {answer.limit for answer in answers}
    assert limits == {1.0, GUESS, NO_ANSWER}


def made_up_answers():
    "Three answers to a family, right where their odds are high."
    odds = np.random.default_rng(0).normal(0, 4, 90)
    return [Answer(n % 30, "none", Signs(x, 1, 1, 0, 1, 0, 0), 1.0, bool(x > 0)) for n, x in enumerate(odds)]


def test_no_answer_is_judged_by_a_fit_that_saw_its_family(monkeypatch):
    answers, fits = made_up_answers(), []
    family_of = {answer.signs: answer.family for answer in answers}
    monkeypatch.setattr(calibration, "fit", lambda seen, fixed: fits.append({a.family for a in seen}) or fits[-1])
    monkeypatch.setattr(calibration, "confidence", lambda signs, seen: float(family_of[signs] not in seen))
    assert cross_validated(answers, {}).all() and list(map(len, fits)) == [24] * 5


def test_the_cross_validated_confidence_keeps_to_the_limits_and_the_ceiling():
    sure = Answer(0, "none", Signs(9, 1, 1, 0, 1, 0, 0), 1.0, True)
    surprising = sure._replace(signs=sure.signs._replace(surprise=5.0))
    answers = [sure, sure._replace(limit=GUESS), sure._replace(limit=NO_ANSWER), surprising, *made_up_answers()]
    free, *limited = cross_validated(answers, {"ceiling": 0.3})[:4]
    assert free > 0.9 and limited == [GUESS, NO_ANSWER, 0.3]


def test_the_command_stores_the_recorded_calibration_in_the_model(tmp_path, monkeypatch):
    copy = shutil.copytree(model_folder("arc-decoder-only"), tmp_path / "model")
    monkeypatch.setattr(calibration, "model_folder", lambda name: copy)
    monkeypatch.setattr(calibration, "SHIPPED_MODELS", ["arc-decoder-only"])
    monkeypatch.setattr(calibration, "families", lambda task: families(task, count=8)[:8])
    assert main(["reproduce", "confidence", "--results", str(tmp_path), "--device", "cpu"]) == 0
    results = read_record(tmp_path / "confidence/arc-decoder-only.json")["results"]
    assert load(copy).info["calibration"] == results["calibration"] != load("arc-decoder-only").info["calibration"]
    assert results["by_search"]["none"]["answers"] == 16 + 4 + 3
