"""Files of every format must always open, and damaged ones are named for what is wrong with them.

The files in fixtures/ stand for those on users' disks. Never regenerate them: mend the reader.
"""

import json
import math
import random
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import safetensors.torch
import torch

from abduction_tx import AbductionError, Hardware, get_task, load, train
from abduction_tx.checkpoints import model_folder, set_calibration
from abduction_tx.io.files import read_episodes
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.training.recipes import Recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.viz import plot_metrics

FIXTURES = Path(__file__).parent / "fixtures" / "format_1"
(PUZZLE,) = read_episodes(FIXTURES / "puzzle.txt")
RELEASED = {
    "positions": "absolute",
    "cross_entropy": "per-token",
    "gaussian_kl": "per-dimension",
    "prior_delta": 0.0,
    "curriculum": 0.0,
    "search_clip": 0.0,
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "checkpoint", tmp_path / "checkpoint")


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_checkpoint_opens_and_still_solves_its_puzzle():
    model = load(FIXTURES / "checkpoint")
    assert model.solve(PUZZLE, "none").correct  # it was trained on this one rule
    assert model.solve(PUZZLE, "chain", steps=1, depth=1).search == "chain"


def test_format_1_is_read_as_the_abduction_transformer_and_saved_as_format_5(tmp_path):
    old = load(FIXTURES / "checkpoint")
    old.save(tmp_path)
    stored, new = json.loads((FIXTURES / "checkpoint" / "model.json").read_text()), load(tmp_path)
    assert (stored["format"], json.loads((tmp_path / "model.json").read_text())["format"]) == (1, 5)
    assert new.info["recipe"] == stored["recipe"] | {"arch": "abduction", "joint_examples": False} | RELEASED
    assert new.solve(PUZZLE, "none") == old.solve(PUZZLE, "none")


def test_a_run_of_format_1_is_not_resumed_as_a_baseline(tmp_path):
    run = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    stored = json.loads((run / "run.json").read_text())
    with pytest.raises(AbductionError, match="arch abduction, not deterministic"):
        train(stored["task"], run, progress=False, arch="deterministic", **stored["recipe"])


def test_the_checkpoint_of_format_2_opens_as_its_baseline():
    model = load(FIXTURES.with_name("format_2") / "run")
    assert (model.network.arch, model.network.config.joint_examples) == ("decoder-only", True)
    assert len(model.solve(PUZZLE).predictions) == 1


@pytest.mark.parametrize("version", ["format_1", "format_2", "format_3"])
def test_the_run_resumes(tmp_path, version):
    run = shutil.copytree(FIXTURES.with_name(version) / "run", tmp_path / "run")
    stored, before = json.loads((run / "run.json").read_text()), read_metrics(run)
    train(stored["task"], run, log_every=1, progress=False, hardware=Hardware("cpu"), **stored["recipe"])
    assert len(before) == 2 and read_metrics(run)[:2] == before
    assert [entry["step"] for entry in read_metrics(run)] == [1, 2, 3, 4]
    assert load(run).info["cost"]["steps"] == 4
    curves = plot_metrics(read_metrics(run))  # the older lines have no `live`
    assert len(curves[0].lines[0].get_xdata()) == 4
    plt.close(curves[0].figure)


@pytest.mark.parametrize("version", ["format_1", "format_2", "format_3", "format_4", "format_5"])
def test_a_stored_recipe_gets_every_field_of_todays(version):
    assert load(FIXTURES.with_name(version) / "run").info["recipe"].keys() == Recipe().flat().keys()


def test_the_record_opens():
    record = read_record(FIXTURES / "record.json")
    assert record["format"] == 1 and record["sample_size"] == record["results"]["episodes"] == 4
    assert record["command"].startswith("abduction-tx evaluate") and record["hardware"]["device"] == "cpu"


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_checkpoint(folder, name, share):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(AbductionError, match=f"{name}: truncated"):
        load(folder)


@pytest.mark.parametrize(
    "change", [{"width": 16}, {"width": 10**9}, {"decoder_layers": 2}, {"heads": 0}, {"mean": "?"}]
)
def test_a_mismatched_checkpoint(folder, change):
    edit(folder, recipe=load(folder).info["recipe"] | change)
    with pytest.raises(AbductionError, match="mismatched files"):
        load(folder)


def test_a_checkpoint_of_another_task(folder):
    with pytest.raises(AbductionError, match="mismatched task"):
        load(folder, task=get_task("grammar"))
    edit(folder, task="mine.Task")
    with pytest.raises(AbductionError, match="pass that task as task="):
        load(folder)


def test_weights_that_are_not_numbers(folder):
    weights = safetensors.torch.load((folder / "weights.safetensors").read_bytes())
    safetensors.torch.save_file({name: torch.nan * w for name, w in weights.items()}, folder / "weights.safetensors")
    with pytest.raises(AbductionError, match="damaged weights"):
        load(folder)


def test_a_newer_format(folder):
    edit(folder, format=6)
    for read in (lambda: load(folder), lambda: read_record(folder / "model.json")):
        with pytest.raises(AbductionError, match="format 6 is newer than [15]; upgrade"):
            read()


def test_a_mutated_description_solves_or_is_refused(folder):
    rng, clean, outcomes = random.Random(0), (folder / "model.json").read_text(), set()
    for _ in range(120):
        description = json.loads(clean)
        part = rng.choice([description, description["recipe"], description["recipe"], description["library"]])
        part[rng.choice(list(part))] = rng.choice([None, True, -1, 0, 3, 7, 10**30, 0.5, "x", [], {}, [[[1]]]])
        (folder / "model.json").write_text(json.dumps(description))
        try:
            outcomes.add(len(load(folder).solve(PUZZLE, "none").predictions))
        except AbductionError as error:
            outcomes.add(str(error).startswith(str(folder)) and "refused")
    assert outcomes == {1, "refused"}


def test_a_stored_value_wins_over_the_released_one(folder):
    edit(folder, format=2, recipe=load(folder).info["recipe"] | {"search_clip": 1.0})
    assert load(folder).info["recipe"]["search_clip"] == 1.0


@pytest.mark.parametrize(
    "change",
    [
        {"format": 0},
        {"format": True},
        {"task": ["arc"]},
        {"recipe": []},
        {"cost": None},
        {"command": 3},
        {"library": 3},
    ],
)
def test_an_edited_description_is_refused(folder, change):
    edit(folder, **change)
    with pytest.raises(AbductionError, match="model.json: "):
        load(folder)


@pytest.mark.parametrize("change", [{"heads": 1}, {"mean": "elementwise"}, {"seed": 7}])
def test_an_edit_that_leaves_the_shapes_alone_is_named(tmp_path, change):
    model = load(FIXTURES / "checkpoint")
    model.save(tmp_path)
    edit(tmp_path, recipe=model.info["recipe"] | change)
    with pytest.raises(AbductionError, match=f"mismatched files.*trained with {next(iter(change))}"):
        load(tmp_path)


def test_weights_are_checked_against_their_checksum(tmp_path):
    load(FIXTURES / "checkpoint").save(tmp_path)
    path = tmp_path / "weights.safetensors"
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)
    with pytest.raises(AbductionError, match="does not match its checksum"):
        load(tmp_path)
    shutil.copy(FIXTURES / "checkpoint" / "weights.safetensors", path)
    with pytest.raises(AbductionError, match="they have no checksum"):
        load(tmp_path)


def test_old_weights_that_end_in_zeros(folder):
    path = folder / "weights.safetensors"
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(AbductionError, match="ends in zeros"):
        load(folder)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "run.json", "state.safetensors"])
def test_a_model_is_not_saved_over_someone_elses_file(tmp_path, name):
    content = b'{"format": 1}' if name.endswith("json") else safetensors.torch.save({"theirs": torch.ones(3)})
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AbductionError, match="would overwrite"):
        load(FIXTURES / "checkpoint").save(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: content}


def test_a_model_is_saved_over_an_earlier_checkpoint(folder):
    for source in (FIXTURES.with_name("format_2") / "run", FIXTURES / "checkpoint"):
        load(source).save(folder)
        assert load(folder).info == load(source).info


@pytest.mark.parametrize(("place", "message"), [("model.json", "cannot write"), (None, "use a path")])
def test_a_model_cannot_be_saved_just_anywhere(folder, place, message):
    with pytest.raises(AbductionError, match=message):
        load(folder).save(place and folder / place)


@pytest.mark.parametrize("name", ["arc", "rows", "arc-lpn"])
def test_a_shipped_name_means_the_shipped_model_whatever_folders_there_are(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    shipped = load(name).info
    ours = load(shutil.copytree(FIXTURES / "checkpoint", tmp_path / name)).info
    assert load(f"./{name}").info == load(Path(name)).info == ours and not capsys.readouterr().err
    assert load(name).info == shipped and f"write ./{name}" in capsys.readouterr().err


@pytest.mark.parametrize("version", ["format_4", "format_5"])
def test_a_calibrated_checkpoint_opens_whole(version):
    model = load(FIXTURES.with_name(version) / "checkpoint")
    assert model.info["calibration"] == {"odds": 1.5, "always": -1.0} and model.solve(PUZZLE, "none").correct
    assert torch.equal(*(each.checkpoint.library.hypotheses.vectors for each in (model, load(FIXTURES / "checkpoint"))))


@pytest.fixture
def sealed(tmp_path):
    return shutil.copytree(FIXTURES.with_name("format_5") / "checkpoint", tmp_path / "sealed")


@pytest.mark.parametrize("format", [5, 4, 1])
@pytest.mark.parametrize("entry", ["calibration", "no calibration", "library", "no library", "held_out"])
def test_the_seal_covers_whatever_changes_answers(sealed, entry, format):
    description = json.loads((sealed / "model.json").read_text()) | {"format": format}
    match entry:
        case "calibration":
            description["calibration"]["always"] = 9.0
        case "no calibration":
            del description["calibration"]
        case "library":
            description["library"]["rules"].reverse()
        case "no library":
            description["library"] = None
        case "held_out":
            description["held_out"] = {"views": 1}
    (sealed / "model.json").write_text(json.dumps(description))
    with pytest.raises(AbductionError, match=f"mismatched files.*its {entry.split()[-1]} has been changed"):
        load(sealed)


def test_a_calibration_cannot_be_added_by_hand(tmp_path):
    load(FIXTURES / "checkpoint").save(tmp_path)
    edit(tmp_path, calibration={"always": 9.0})
    with pytest.raises(AbductionError, match="its calibration has been changed"):
        load(tmp_path)


def test_the_search_may_be_edited_and_the_file_laid_out_anew(sealed):
    edit(sealed, search={"steps": 3}, calibration={"always": -1, "odds": 1.5})
    assert load(sealed).solver("gradient").options["steps"] == 3


@pytest.mark.parametrize("calibration", [None, [], {"odds": "high"}, {"odds": math.nan}, {"odds": 10**400}])
def test_a_damaged_calibration_is_refused_on_loading_even_without_a_seal(folder, calibration):
    edit(folder, calibration=calibration)
    with pytest.raises(AbductionError, match=f"^{re.escape(str(folder))}"):
        load(folder)


@pytest.mark.parametrize("original", [FIXTURES / "checkpoint", model_folder("rows")], ids=["unsealed", "float16"])
def test_a_new_calibration_is_sealed_beside_the_same_weights(tmp_path, original):
    folder = shutil.copytree(original, tmp_path / "model")
    set_calibration(folder, {"odds": 2.0})
    assert load(folder).info == load(original).info | {"calibration": {"odds": 2.0}}
    before, after = (safetensors.torch.load_file(place / "weights.safetensors") for place in (original, folder))
    torch.testing.assert_close(after, before, rtol=0, atol=0)
    edit(folder, calibration={"odds": 3.0})
    with pytest.raises(AbductionError, match="its calibration has been changed"):
        load(folder)


def test_a_network_in_float16_is_saved_in_half_the_room_with_its_library(tmp_path):
    model = load("arc-short")
    model.save(tmp_path / "whole")
    model.network.half()
    model.save(tmp_path / "half")
    whole, half = ((tmp_path / name / "weights.safetensors").stat().st_size for name in ("whole", "half"))
    assert half < 0.52 * whole
    (puzzle,) = model.task.draw(1, "train")
    assert load(tmp_path / "half").solve(puzzle).predictions == (puzzle.queries[0].output,)


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_shipped_model_is_under_4_mb(name):
    assert sum(path.stat().st_size for path in model_folder(name).iterdir()) < 4_000_000
