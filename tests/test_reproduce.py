"""`reproduce` makes what is missing and nothing else, and the published summaries are those of their records."""

import json
import shutil
from copy import deepcopy
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
import torch
from filelock import FileLock

from abduction_tx import AbductionError, Episode, Pair, get_task, load
from abduction_tx.cli import main
from abduction_tx.experiments import outside, sizes, study
from abduction_tx.experiments.components import component_use, effective_number
from abduction_tx.experiments.fine_tuning import fine_tune
from abduction_tx.experiments.jobs import Settings, missing, run_jobs
from abduction_tx.experiments.plan import DEFAULT_EXPERIMENTS, EXPERIMENTS
from abduction_tx.experiments.summary import summarise
from abduction_tx.experiments.variants import same_model, variants
from abduction_tx.hardware import Hardware
from abduction_tx.models.registry import build_network
from abduction_tx.nvib.dirichlet import MASKED
from abduction_tx.nvib.kl import dirichlet_kl, gaussian_kl
from abduction_tx.records import read_record, results_folder
from abduction_tx.sources import upgrade_recipe
from abduction_tx.storage import LOCK_FILE
from abduction_tx.training import recipes
from abduction_tx.training.loss import Objective

PUBLISHED = results_folder() / "reproduce"
STUDIES = [name for name, experiment in EXPERIMENTS.items() if experiment.cells]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    "Table 6, with tiny models and one step of search."
    monkeypatch.setitem(recipes.PRESETS, "tiny", {"steps": 2, "batch_size": 2, "width": 8, "heads": 1, "hidden": 8})
    monkeypatch.setattr(type(get_task("arc")), "search", {"steps": 1})
    monkeypatch.setattr(study, "EPISODES", 2)
    monkeypatch.setattr(study, "VALIDATION", 1)
    cells = [cell._replace(steps=1) for cell in EXPERIMENTS["table-6"].cells]
    monkeypatch.setitem(EXPERIMENTS, "table-6", EXPERIMENTS["table-6"]._replace(cells=cells))
    return Settings("table-6", tmp_path / "results", tmp_path / "runs", "tiny", 1, Hardware("cpu"))


def reproduce(settings):
    return run_jobs(list(study.jobs(settings)))


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.json")}


def test_a_stopped_study_goes_on_and_repeats_nothing(tiny):
    tiny = replace(tiny, seeds=2)
    first = next(reproduce(tiny))
    made = files(tiny.results)
    rest = list(reproduce(tiny))
    assert [path.parts[-3:-1] for path in [first, *rest]] == [
        (variant, f"seed-{seed}") for seed in (0, 1) for variant in ("abduction", "lpn")
    ]
    assert made.items() <= files(tiny.results).items()
    shutil.rmtree(tiny.runs)  # the records alone say what is done
    assert not list(reproduce(tiny)) and not tiny.runs.exists()

    rates, record = read_record(tiny.results / "arc/lpn/rates.json")["results"], read_record(rest[-1])
    recipe = record["budget"]["training"]["recipe"]
    assert rates["cross_entropy"][str(rates["factor"])] == min(rates["cross_entropy"].values())
    assert (recipe["arch"], recipe["seed"], recipe["muon_rate"]) == ("lpn", 1, rates["factor"] * 0.01)
    assert len(summarise(tiny)["LPN"]["1-D ARC"]["seeds"]) == 2


def test_every_study_gets_its_first_seed_before_any_gets_a_second(tmp_path):
    chosen = [Settings(name, tmp_path, tmp_path, "cpu", seeds=2) for name in ("table-6", "mean", "table-6")]
    todo = missing(job for settings in chosen for job in study.jobs(settings))
    assert [job.path.parent.name for job in todo] == ["seed-0"] * 6 + ["seed-1"] * 2


def test_a_damaged_record_of_trials_is_named(tiny):
    (path := tiny.results / "arc/abduction/search.json").parent.mkdir(parents=True)
    path.write_text('{"format": 1, "results": []}')
    with pytest.raises(AbductionError, match="search.json: not a record of these trials"):
        next(reproduce(tiny))


def test_work_that_another_process_holds_is_passed_over(tiny):
    folder = tiny.runs / "arc" / "abduction"
    folder.mkdir(parents=True)
    with FileLock(folder / LOCK_FILE):
        assert next(reproduce(tiny)).is_relative_to(tiny.results / "arc/lpn")


def test_nothing_is_chosen_on_the_test_split(tiny, monkeypatch):
    splits, score = [], study._score
    monkeypatch.setattr(
        study, "_score", lambda model, cell, *more: splits.append(cell.split) or score(model, cell, *more)
    )
    cells = [EXPERIMENTS["table-1"].cells[0]._replace(steps=steps) for steps in (1, 0)]
    monkeypatch.setitem(EXPERIMENTS, "table-1", EXPERIMENTS["table-1"]._replace(cells=cells))
    list(reproduce(replace(tiny, experiment="table-1")))
    assert splits == ["validation"] * 4 + ["test"] * 2


def test_mean_and_standard_error_are_over_seeds(tmp_path):
    settings = Settings("table-6", tmp_path, tmp_path, "cpu")
    cell = EXPERIMENTS["table-6"].cells[0]
    record = read_record(study.record_path(replace(settings, results=PUBLISHED / "cpu"), cell, 0))
    for seed, accuracy in enumerate([0.2, 0.4, 0.9]):
        (path := study.record_path(settings, cell, seed)).parent.mkdir(parents=True)
        path.write_text(json.dumps(record | {"results": {"accuracy": accuracy}}))
    figure = summarise(settings)[cell.row][cell.column]
    assert (figure["accuracy"], figure["standard_error"]) == pytest.approx((0.5, (0.26 / 2 / 3) ** 0.5))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    "A copy of the studies' records, in which a summary may be rewritten."
    return shutil.copytree(PUBLISHED, tmp_path_factory.mktemp("published") / "reproduce")


@pytest.mark.parametrize("name", STUDIES)
def test_published_summaries_are_whole_and_equal_their_records(name, published):
    experiment = EXPERIMENTS[name]
    preset = experiment.preset
    settings = Settings(name, published / preset, published / "unused", preset)
    summary = read_record(PUBLISHED / preset / f"{name}.json")["results"]
    assert summary == summarise(settings)
    assert len({(cell.row, cell.column) for cell in experiment.cells}) == len(experiment.cells)
    for cell in experiment.cells:
        figure = summary[cell.row][cell.column]
        seeds = range(1 if experiment.one_seed else 3)  # as the manual says
        records = [read_record(study.record_path(settings, cell, seed)) for seed in seeds]
        assert figure["seeds"] == [record["results"]["accuracy"] for record in records]
        assert figure["accuracy"] == fmean(record["results"]["accuracy"] for record in records)
        for seed, record in enumerate(records):
            changes = variants(cell.task, preset)[cell.variant]
            planned = recipes.make_recipe(get_task(cell.task), preset, seed=seed, **changes)
            used = upgrade_recipe(record["budget"]["training"]["recipe"])  # older records lack newer fields
            assert {key for key, value in planned.flat().items() if used[key] != value} <= {"rate", "muon_rate"}
            trials = settings.results / cell.task.replace("sraven-1", "sraven-90") / used["arch"] / "rates.json"
            factor = read_record(trials)["results"]["factor"] if cell.tunes_rates else 1
            assert used["muon_rate"] == planned.muon_rate * factor
            assert study._search_options(settings, cell).items() <= record["budget"]["search"].items()


def test_variants_that_coincide_are_one_model_and_the_ladder_arrives_at_the_plain_preset():
    assert same_model("arc", "components-12", "cpu") == "union"
    assert [same_model("arc", "no-search", preset) for preset in ("cpu", "paper")] == ["abduction", "no-search"]
    task, arrived = get_task("arc-short"), variants("arc-short", "plain")["rung-softplus"]
    assert recipes.make_recipe(task, **arrived) == recipes.make_recipe(task, "plain", steps=arrived["steps"])


def test_the_papers_strength_gives_equations_10_to_12_as_they_are_written():
    task = get_task("arc-short")
    recipe = recipes.make_recipe(task, "plain", **variants("arc-short", "plain")["flat-paper-kl"])
    network = build_network(task, recipe.model)
    batch = task.sample(2, "train", np.random.default_rng(0))
    with_kl, without = (Objective(network, recipe)(batch, kl_factor)[0] for kl_factor in (1.0, 0.0))
    posterior = network.encode(batch.inputs, batch.outputs)
    written = 0.1 * dirichlet_kl(posterior) + 0.001 * gaussian_kl(posterior)
    assert (with_kl - without).item() == pytest.approx(written.mean().item(), rel=1e-4)


def test_a_task_with_no_rules_of_two_steps_records_only_numbers():
    use = component_use(load("sraven-90"), episodes=2, seed=0)
    assert "effective_for_two_steps" not in use and np.isfinite(list(use.values())).all()


def test_the_effective_number_counts_equal_weights_and_ignores_masked_ones():
    log_weights = torch.tensor([[-2.0, -2.0, -2.0, MASKED], [0.0, MASKED, MASKED, MASKED]])
    assert effective_number(log_weights).tolist() == pytest.approx([3, 1])


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_every_model_that_a_preset_needs_can_be_built(preset, tmp_path):
    todo = [job for name in DEFAULT_EXPERIMENTS for job in study.jobs(Settings(name, tmp_path, tmp_path, preset, 1))]
    models = {job.path.parts[-4:-2] for job in todo}
    assert len(models) > 20
    for task, variant in models:
        recipe = recipes.make_recipe(get_task(task), preset, **variants(task, preset)[variant])
        assert build_network(get_task(task), recipe.model).arch == recipe.model.arch


def test_fine_tuning_starts_from_the_first_guess_and_leaves_the_model_as_it_was():
    model = load("arc")
    puzzle, before = model.task.draw(1, "shrink>colorshift", seed=1)[0], deepcopy(model.network)
    first = model.solve(puzzle, "none")
    assert fine_tune(model, puzzle, 0, 0.001).predictions == first.predictions
    assert fine_tune(model, puzzle, 67, 0.001).explains_examples and not first.explains_examples
    assert all(map(torch.equal, before.parameters(), model.network.parameters()))


def test_a_score_on_outside_puzzles_is_the_networks_own_and_names_no_puzzle(tmp_path, monkeypatch):
    rows = np.random.default_rng(0).integers(10, size=(3, 2, 40))  # too long for a hypothesis to hold by heart
    examples = tuple(Pair(*pair) for pair in rows)
    noise = Episode(examples, examples[:1], "noise")  # a look-up would get it right
    easy = get_task("arc-wide").draw(1, "train", seed=0)
    monkeypatch.setattr(outside, "invented", lambda part: [noise, *easy])
    monkeypatch.setattr(outside, "arc_agi", lambda part: [])
    jobs = outside.jobs(Settings("outside", tmp_path, tmp_path, hardware=Hardware("cpu")))
    (path,) = run_jobs([job for job in jobs if job.path.stem == "unread-one-view"])
    results = read_record(path)["results"]
    assert results["right"] == [0, 1] and len(results["confidence"]) == 2 and "by_rule" not in results


def test_every_size_is_trained_for_the_same_episodes(tmp_path, monkeypatch):
    tiny = {"width": 16, "hidden": 16, "encoder_layers": 1, "decoder_layers": 1, "batch_size": 2}
    monkeypatch.setattr(sizes, "_SIZES", {"narrow": tiny, "wide": tiny | {"width": 32}})
    monkeypatch.setattr(sizes, "_STEPS", {"rows": 2})
    monkeypatch.setattr(sizes, "_BATCHES", 2)
    jobs = sizes.jobs(Settings("sizes", tmp_path, tmp_path, hardware=Hardware("cpu")))
    narrow, wide = (read_record(path) for path in run_jobs(list(jobs)))
    assert narrow["budget"]["training"]["cost"]["episodes"] == wide["budget"]["training"]["cost"]["episodes"]
    assert narrow["results"]["parameters"] < wide["results"]["parameters"]
    assert narrow["results"]["loss"] != wide["results"]["loss"]


def test_a_task_is_small_if_every_grid_is_within_12_by_12():
    example = Pair([[1] * 12] * 12, [[1]])
    assert outside.is_small(Episode((example,), (example,)))
    assert not outside.is_small(Episode((example,), (Pair([[1]], [[2] * 13]),)))


def test_no_experiment_lacks_a_record(capsys, monkeypatch):
    monkeypatch.chdir(results_folder().parent)
    assert main(["reproduce", *EXPERIMENTS, "--list"]) == 0
    assert capsys.readouterr() == ("", "0 records are missing\n")


def test_the_command_lists_then_prints_without_touching_finished_records(tmp_path, capsys):
    words = ["reproduce", "table-6", "--seeds", "1", "--results", str(tmp_path), "--runs", str(tmp_path / "runs")]
    assert main([*words, "--list"]) == 0
    first, _ = capsys.readouterr().out.splitlines()
    assert not list(tmp_path.iterdir())
    before = files(shutil.copytree(PUBLISHED / "cpu", tmp_path / "cpu"))
    assert main(words) == 0
    assert "the paper's 98.39%" in capsys.readouterr().out and files(tmp_path) == before
    (tmp_path / first).write_text('{"format": 1, "results": {}}')
    assert main(words) == 1
    assert "not a record of this study" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("table-9", "no experiment 'table-9'"),
        ("--seeds 0", "seeds is 0"),
        ("--accumulate 0", "accumulate is 0"),
        ("gpu table-1", "gpu alone"),
        ("table-1 --minutes 5", "--minutes is only for `reproduce gpu`"),
        ("--bundle out", "--bundle is only for"),
        ("tpr-grid --unpack out", "--unpack is only for"),
    ],
)
def test_bad_arguments(words, message, capsys):
    assert main(["reproduce", *words.split()]) == 1
    assert message in capsys.readouterr().err
