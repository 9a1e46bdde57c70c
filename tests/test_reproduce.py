"""`reproduce` makes what is missing and nothing else, and the published summaries are those of their records."""

import json
import shutil
from dataclasses import replace
from statistics import fmean

import pytest
from filelock import FileLock

from abduction_tx import AbductionError, get_task
from abduction_tx.cli import main
from abduction_tx.experiments import plan, study
from abduction_tx.experiments.registry import DEFAULT_EXPERIMENTS, EXPERIMENTS
from abduction_tx.experiments.summary import summarise, write_summary
from abduction_tx.experiments.variants import variants
from abduction_tx.models.registry import build_network
from abduction_tx.records import read_record, results_folder
from abduction_tx.storage import LOCK_FILE
from abduction_tx.training import recipes

PUBLISHED = results_folder() / "reproduce" / "cpu"
SEEDS = {"cpu": 3, "plain": 3}  # as the manual says


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.setitem(recipes.PRESETS, "tiny", {"steps": 2, "batch_size": 2, "width": 8, "heads": 1, "hidden": 8})
    monkeypatch.setattr(type(get_task("arc")), "library_rules", ())
    monkeypatch.setattr(type(get_task("arc")), "search", {"steps": 1})
    cells = [replace(cell, steps=1) for cell in plan.EXPERIMENTS["table-6"]]
    monkeypatch.setitem(plan.EXPERIMENTS, "table-6", cells)
    return study.Study("tiny", tmp_path / "results", tmp_path / "runs", episodes=2, validation=1)


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.json")}


def test_a_stopped_study_goes_on_and_repeats_nothing(tiny):
    first = next(study.reproduce(tiny, ["table-6"], 2))
    made = files(tiny.results)
    rest = list(study.reproduce(tiny, ["table-6"], 2))
    assert ["/".join(name.split("/")[1:3]) for name in [first, *rest]] == [
        f"{variant}/seed-{seed}" for seed in (0, 1) for variant in ("abduction", "lpn")
    ]
    assert made.items() <= files(tiny.results).items()
    shutil.rmtree(tiny.runs)  # the records alone say what is done
    assert not list(study.reproduce(tiny, ["table-6"], 2)) and not tiny.runs.exists()

    rates, record = read_record(tiny.results / "arc/lpn/rates.json")["results"], read_record(tiny.results / rest[-1])
    recipe = record["budget"]["training"]["recipe"]
    assert rates["cross_entropy"][str(rates["factor"])] == min(rates["cross_entropy"].values())
    assert (recipe["arch"], recipe["seed"], recipe["muon_rate"]) == ("lpn", 1, rates["factor"] * 0.01)
    assert len(write_summary("table-6", "tiny", tiny.results)["LPN"]["1-D ARC"]["seeds"]) == 2


def test_a_damaged_record_of_trials_is_named(tiny):
    (path := tiny.results / "arc/abduction/search.json").parent.mkdir(parents=True)
    path.write_text('{"format": 1, "results": []}')
    with pytest.raises(AbductionError, match="search.json: not a record of these trials"):
        next(study.reproduce(tiny, ["table-6"], 1))


def test_work_that_another_process_holds_is_passed_over(tiny):
    folder = tiny.runs / "arc" / "abduction"
    folder.mkdir(parents=True)
    with FileLock(folder / LOCK_FILE):
        assert next(study.reproduce(tiny, ["table-6"], 1)).startswith("arc/lpn/")


def test_nothing_is_chosen_on_the_test_split(tiny, monkeypatch):
    splits, score = [], study._score
    monkeypatch.setattr(
        study, "_score", lambda model, cell, split, *more: splits.append(split) or score(model, cell, split, *more)
    )
    monkeypatch.setitem(plan.EXPERIMENTS, "table-1", [replace(plan.EXPERIMENTS["table-1"][0], steps=1)])
    list(study.reproduce(tiny, ["table-1"], 1))
    assert splits == ["validation"] * 4 + ["test"]


def test_mean_and_standard_error_are_over_seeds(tmp_path):
    cell = plan.EXPERIMENTS["table-6"][0]
    record = read_record(PUBLISHED / cell.record("cpu", 0))
    for seed, accuracy in enumerate([0.2, 0.4, 0.9]):
        (path := tmp_path / cell.record("cpu", seed)).parent.mkdir(parents=True)
        path.write_text(json.dumps(record | {"results": {"accuracy": accuracy}}))
    figure = summarise("table-6", "cpu", tmp_path)[cell.row][cell.column]
    assert (figure["accuracy"], figure["standard_error"]) == pytest.approx((0.5, (0.26 / 2 / 3) ** 0.5))


@pytest.mark.parametrize("experiment", plan.EXPERIMENTS)
def test_published_summaries_are_whole_and_equal_their_records(experiment):
    preset = EXPERIMENTS[experiment].preset
    published = PUBLISHED.with_name(preset)
    summary = read_record(published / f"{experiment}.json")["results"]
    assert summary == summarise(experiment, preset, published)
    for cell in plan.EXPERIMENTS[experiment]:
        figure = summary[cell.row][cell.column]
        seeds = range(1 if experiment in plan.OPEN_QUESTIONS else SEEDS[preset])
        records = [read_record(published / cell.record(preset, seed)) for seed in seeds]
        assert figure["seeds"] == [record["results"]["accuracy"] for record in records]
        assert figure["accuracy"] == fmean(record["results"]["accuracy"] for record in records)
        for seed, record in enumerate(records):
            planned = recipes.make_recipe(
                get_task(cell.task), preset, seed=seed, **variants(cell.task, preset)[cell.variant]
            )
            used = recipes.Recipe().flat() | record["budget"]["training"]["recipe"]  # older records lack newer fields
            assert {key for key, value in planned.flat().items() if used[key] != value} <= {"rate", "muon_rate"}
            trials = published / cell.task.replace("sraven-1", "sraven-90") / used["arch"] / "rates.json"
            factor = read_record(trials)["results"]["factor"] if cell.tuned else 1
            assert used["muon_rate"] == planned.muon_rate * factor
            if cell.method != "none" and cell.steps:
                chosen = study._search_options(study.Study(preset, published, published / "unused"), cell, experiment)
                assert chosen.items() <= record["budget"]["search"].items()


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_every_model_that_a_preset_needs_can_be_built(preset, tmp_path):
    todo = study.missing(study.Study(preset, tmp_path, tmp_path), list(DEFAULT_EXPERIMENTS), 1).values()
    models = {(cell.task, cell.variant) for cell, _, _ in todo}
    assert len(models) > 20
    assert any(cell.method == "chain" for cell, _, _ in todo) == (preset != "paper")
    for task, variant in models:
        recipe = recipes.make_recipe(get_task(task), preset, **variants(task, preset)[variant])
        assert build_network(get_task(task), recipe.model).arch == recipe.model.arch


def test_the_command_lists_then_prints_without_touching_finished_records(tmp_path, capsys):
    words = ["reproduce", "table-6", "--seeds", "1", "--results", str(tmp_path), "--runs", str(tmp_path / "runs")]
    assert main([*words, "--list"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2 and not list(tmp_path.iterdir())
    before = files(shutil.copytree(PUBLISHED, tmp_path / "cpu"))
    assert main(words) == 0
    assert "the paper's 98.39%" in capsys.readouterr().out and files(tmp_path) == before
    (tmp_path / "cpu" / plan.EXPERIMENTS["table-6"][0].record("cpu", 0)).write_text('{"format": 1, "results": {}}')
    assert main(words) == 1
    assert "not a record of this experiment" in capsys.readouterr().err


@pytest.mark.parametrize(("words", "message"), [(["table-9"], "no experiment"), (["--seeds", "0"], "1 or more")])
def test_bad_arguments(words, message, capsys):
    assert main(["reproduce", *words]) == 1
    assert message in capsys.readouterr().err
