"""The scripts in benchmarks/ run in miniature, and give results of the shape that their records have."""

import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch

from abduction_tx import get_task, load
from abduction_tx.hardware import Hardware
from abduction_tx.records import read_record
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

FOLDER = Path(__file__).parent.parent / "benchmarks"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)


def recorded(name):
    return read_record(name)["results"]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.py")), ids=lambda path: path.name)
def test_importing_a_script_measures_nothing(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert import_module(path.stem).__doc__ and not list(tmp_path.iterdir())


@on_linux
def test_a_command_is_measured_in_a_process_of_its_own():
    (run,) = import_module("scaling").measure([2])["runs"]
    assert run.keys() == recorded("files/scaling")["runs"][0].keys()
    assert run["episodes"] == 2 and run["peak_mib"] > 50  # torch alone takes more


@on_linux
def test_batched_search_and_the_loop_solve_the_same_episodes():
    time_search = import_module("search_speed").time_search
    batched, loop = time_search(4, steps=2), time_search(4, steps=2, batched=False)
    assert batched.keys() == recorded("benchmark/search")["arms"]["loop"].keys()
    assert batched["solved"] == loop["solved"] > 0


def test_both_layers_are_timed():
    script = import_module("layer_speed")
    timed = script.time_case(script.Case(width=8, heads=2, tokens=4, batch=2), repeats=1, warm_up=0)
    assert timed.keys() == recorded("benchmark/layers")["small"].keys()


def test_each_form_of_matching_has_the_largest_tensor_that_counting_predicts():
    time_matching = import_module("tpr_cost").time_matching
    large, many = time_matching(objects=5, roles=10, filler_size=20), time_matching(objects=50, roles=2, filler_size=3)
    assert large["largest_tensor"]["literal"] == (10 * 20) ** 2  # the memory
    assert many["largest_tensor"]["direct"] == 4 * 50**2  # the scores
    assert max(large["difference"], many["difference"]) < 1e-5


def test_the_race_ends_at_the_first_whole_line_at_the_goal():
    history = [{"step": step, "accuracy": right, "live": 1} for step, right in [(50, 0.2), (53, 0.7), (100, 0.51)]]
    runner = import_module("race").timed("plain", history, repeats=1)
    assert runner["steps"] == 100 and runner.keys() == recorded("arc-short/race")["plain"].keys()


@pytest.mark.parametrize("rule", ["parity-walk", "borrowed-tail"])
def test_fresh_episodes_of_an_odd_rule_are_not_in_the_training_file(rule):
    draw = import_module("own_files").draw
    assert not set(draw(rule, 50, seed=0)) & set(draw(rule, 50, seed=1))
    assert all(pair.input != pair.output for episode in draw(rule, 50, seed=0) for pair in episode.examples)


def test_the_exact_solver_misses_no_puzzle_that_has_one_answer():
    results = import_module("sraven_ceiling").measure_ceiling("sraven-1", "test", episodes=20)
    assert results.keys() == recorded("sraven-1/test-ceiling").keys()
    assert results["accuracy"] >= 1 - results["ambiguous"]


def test_the_coverage_of_grammars_is_as_recorded_and_of_the_episodes_that_are_scored():
    script = import_module("grammar_coverage")
    assert script.draw(5, seed=0)[1][-1].queries == get_task("grammar").draw(5, "test", 0)[-1].queries
    assert script.measure(200) == recorded("grammar/coverage")


def test_the_control_is_the_network_before_its_first_step():
    model = load("arc")
    first = Learner(model.task, make_recipe(model.task, "cpu"), Hardware("cpu")).network
    control = import_module("latent_control").untrained(model).network
    assert all(map(torch.equal, control.parameters(), first.parameters()))
