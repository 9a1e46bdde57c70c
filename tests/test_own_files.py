"""Training on files and lists of episodes, and going on from a model."""

import gc
import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch

from abduction_tx import AbductionError, Episode, Hardware, Pair, evaluate, get_task, load, train, write_episodes
from abduction_tx.cli import main
from abduction_tx.marking import Mark, QueryMark
from abduction_tx.sources import REPLACED_MODELS
from abduction_tx.tasks import store
from abduction_tx.training import held_out
from abduction_tx.training.plans import planned

FIXTURES = Path(__file__).parent / "fixtures"
OLD_MODEL = FIXTURES / "format_1" / "checkpoint"
SHORT = {"steps": 4, "batch_size": 2, "log_every": 1, "progress": False, "hardware": Hardware("cpu")}
TINY = SHORT | {"width": 8, "heads": 1, "hidden": 8, "encoder_layers": 1, "decoder_layers": 1}


def reversals(count, length=16):
    chance = Random(0)
    rows = ([chance.randrange(10) for _ in range(length)] for _ in range(count))
    return [Pair(row, row[::-1]) for row in rows]


def in_fours(pairs):
    return [Episode(pairs[start : start + 3], pairs[start + 3 : start + 4]) for start in range(0, len(pairs), 4)]


def pairs_of(episodes):
    return {pair for episode in episodes for pair in episode.examples + episode.queries}


ROWS = in_fours(reversals(40))


@pytest.fixture(autouse=True)
def in_a_folder_with_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_episodes("rows.jsonl", ROWS)


def flipped_grids(count, sides=(2, 3)):
    chance = Random(0)
    for _ in range(count):
        height, width = chance.choice(sides), chance.choice(sides)
        grid = [[chance.randrange(10) for _ in range(width)] for _ in range(height)]
        yield {"input": grid, "output": grid[::-1]}


FRENCH = ["rien", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix", "onze"]


def translations(count):
    chance = Random(0)
    for _ in range(count):
        numbers = [chance.randrange(12) for _ in range(chance.randint(1, 3))]
        yield f"{' '.join(f'w{n}' for n in numbers)} -> {' '.join(FRENCH[n] for n in numbers)}\n"


def same_weights(first, second):
    return all(map(torch.equal, first.network.parameters(), second.network.parameters()))


def plan_for(file, **changes):
    return planned(Path("run"), None, file, None, "quick", changes)


def drawn(plan, steps):
    parts = plan.learner(Hardware("cpu")).parts
    return [episode for step in range(steps) for episode in plan.task.episodes(parts[step][0])]


SMALL = {name: TINY[name] for name in ("width", "heads", "hidden", "encoder_layers", "decoder_layers")}


@pytest.mark.parametrize(
    ("file", "task"),
    [
        ("rows.jsonl", "rows"),
        ("re-arc.json", "grids"),
        ("pairs.jsonl", "grids"),
        ("grammars.txt", "grammar"),
        ("french.txt", "words"),
    ],
)
def test_each_kind_of_file_gives_a_model_that_needs_no_file(file, task):
    Path("re-arc.json").write_text(json.dumps(list(flipped_grids(60))))
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, flipped_grids(60))))
    Path("french.txt").write_text("".join(translations(60)))
    write_episodes("grammars.txt", get_task("grammar").draw(10), "lake-baroni")
    trained = train(files=file, out="run", **TINY)
    checksum = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    moved = Path(file).rename("moved")
    model = load("run")
    assert model.task.name == task and same_weights(model, trained) and model.info["held_out"]["episodes"] == 1
    assert model.info["source"]["files"] == [{"name": file, "sha256": checksum, "episodes": 10}]
    score = evaluate(model, search="none", files=moved, views=1, progress=False)
    assert score.episodes == 10 and not score.unsuitable


def test_a_fixed_vocabulary_is_learned_and_a_new_word_is_named():
    Path("french.txt").write_text("".join(f"w{n % 7} -> mot{n % 7}\n" for n in range(42)))
    larger = {"width": 16, "steps": 40, "batch_size": 4, "warmup": 1, "rate": 0.03, "held_out": 0, "log_every": 40}
    train("words", "run", files="french.txt", **TINY | larger)
    examples = [(["w0"], ["mot0"]), (["w1"], ["mot1"])]
    assert load("run").solve(Episode.of(examples, [["w4"], ["w6"]]), "none").predictions == (("mot4",), ("mot6",))
    with pytest.raises(AbductionError, match="'w9' is not among the 14"):
        load("run").solve(Episode.of(examples, [["w9"]]))


def test_a_list_trains_the_same_model_as_its_file():
    assert same_weights(train(iter(ROWS), "list", **TINY), train(files="rows.jsonl", out="file", **TINY))


def test_resuming_is_exact_and_notices_every_change():
    settings = TINY | {"held_out": 0}
    train(files="rows.jsonl", out="run", stop_after=0, **settings)
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    Path("rows.jsonl").rename("renamed.jsonl")
    write_episodes("rows.jsonl", ROWS[1:])
    for change, message in [
        ({"files": "rows.jsonl"}, "on rows.jsonl, which has changed since"),
        ({"files": ["renamed.jsonl", "rows.jsonl"]}, "on the files rows.jsonl"),
        ({"files": "renamed.jsonl", "augment": 1}, "with augment 0.25, not 1.0"),
        ({"files": "renamed.jsonl", "seed": 1}, "with seed 0, not 1"),
        ({"files": "renamed.jsonl", "init": load("run")}, "started from random weights"),
    ]:
        with pytest.raises(AbductionError, match=message):
            train(out="run", **settings | change)
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before
    resumed = train(files="renamed.jsonl", out="run", **settings)
    assert same_weights(resumed, train(files="renamed.jsonl", out="unbroken", **settings))


def test_workers_draw_the_same_episodes():
    with_workers = train(ROWS, "workers", held_out=0, **TINY | {"hardware": Hardware("cpu", workers=1)})
    assert same_weights(with_workers, train(ROWS, "alone", held_out=0, **TINY))


def test_held_out_episodes_are_never_drawn_even_if_given_twice():
    write_episodes("twice.jsonl", ROWS + [replace(each, examples=each.examples[::-1]) for each in ROWS])
    with plan_for("twice.jsonl", held_out=0.3, augment=0, batch_size=8, **SMALL) as plan:
        seen, kept_back = pairs_of(drawn(plan, 12)), pairs_of(plan.held_out)
    assert (len(seen), len(kept_back)) == (7 * 4, 3 * 4) and not seen & kept_back


def test_augmentation_can_be_switched_off():
    given = {(episode.examples, episode.queries) for episode in ROWS}

    def changed(**options):
        with plan_for("rows.jsonl", batch_size=8, **SMALL, **options) as plan:
            return sum((episode.examples, episode.queries) not in given for episode in drawn(plan, 4)) / 32

    assert changed(regroup=False, augment=0) == 0 and changed(regroup=False, augment=1) == 1
    assert changed(augment=0) > 0.5 > changed(regroup=False) > 0


def dealt_from(pool, count):
    chance = Random(0)
    return [episode for _ in range(count) for episode in in_fours(chance.sample(pool, 4))]


@pytest.mark.parametrize(
    "episodes",
    [
        dealt_from(reversals(80), 60),
        in_fours(reversals(120) + reversals(120)[::-1]),
        [Episode(reversals(3), [pair]) for pair in reversals(40)],
        [Episode(each.examples, [*each.queries, each.examples[0]]) for each in in_fours(reversals(120))],
        dealt_from([Pair([[*pair.input]], [[*pair.output]]) for pair in reversals(60)] + reversals(60), 40),
    ],
    ids=["a pool", "dealt twice", "the same examples", "a query that is an example", "as rows and as grids"],
)
def test_no_held_out_pair_is_trained_on(episodes):
    def flat(pairs):
        return [np.ravel([pair.input, pair.output]).tobytes() for pair in pairs]

    with planned(Path("run"), episodes, None, None, "quick", SMALL | {"held_out": 0.3}) as plan:
        stored = plan.dataset.stored
        trained = pairs_of(stored.fetch(number for numbers in stored.by_shape for number in numbers))
    asked = flat(query for episode in plan.held_out for query in episode.queries)
    assert 0 < len(asked) == len(set(asked)) and not set(asked) & set(flat(trained))
    assert not any(query in episode.examples for episode in plan.held_out for query in episode.queries)
    assert stored.withheld <= 0.3 * len(episodes) + 0.5


def test_no_view_makes_a_held_out_pair():
    pairs = [Pair([first, 0], [0, first]) for first in range(1, 10)]
    episodes = [Episode([Pair([0, 0], [0, 0])], [pair]) for pair in pairs]
    with planned(Path("run"), episodes, None, None, "quick", SMALL | {"augment": 1}) as plan:
        (kept_back,) = plan.held_out
        assert pairs_of(drawn(plan, 10)) >= set(pairs) - set(kept_back.queries)
        assert kept_back.queries[0] not in pairs_of(drawn(plan, 10))


@pytest.mark.parametrize("episodes", [dealt_from(reversals(12), 600), ROWS[:3]], ids=["12 pairs", "too few"])
def test_it_is_said_if_nothing_can_be_held_out(episodes, capsys):
    model = train(episodes, "run", **TINY | {"progress": True, "steps": 1})
    messages = capsys.readouterr().err
    assert f"on {len(episodes)} episodes." in messages and "Nothing can be held out" in messages
    assert "held_out" not in model.info and "Held out," not in messages


def test_what_the_first_model_was_trained_on_is_not_held_out(capsys):
    short = SHORT | {"steps": 1, "progress": True}
    train(ROWS, "on-all", held_out=0, **TINY)
    assert "held_out" not in train(ROWS, "tuned", init="on-all", **short).info
    assert "the first model was trained on them" in capsys.readouterr().err
    train(ROWS, "on-most", augment=0, **TINY)
    assert "held_out" in train(ROWS, "extended", init="on-most", augment=0, **short).info


@pytest.mark.parametrize("harmful", [True, False])
def test_views_are_chosen_without_the_queries_which_are_scored_once(monkeypatch, harmful):
    scored = []

    def marks(model, episodes, search, views, progress):
        if episodes[0].queries in [episode.queries for episode in ROWS]:
            scored.append(views)
            return [Mark("", (QueryMark(right=harmful == (views > 1)),))]  # the queries would choose the opposite
        return [Mark("", (QueryMark(right=views == 1 or not harmful),))]

    monkeypatch.setattr(held_out, "mark_episodes", marks)
    wanted = 1 if harmful else get_task("rows").search["views"]
    assert train(ROWS, "run", **TINY).solver().voting.views == load("run").solver().voting.views == wanted
    assert scored == [wanted] and load("run").info["held_out"]["accuracy"] == 0


def test_a_model_that_never_saw_views_is_not_asked_under_them():
    assert train(ROWS, "plain", augment=0, **TINY).solver().voting.views == load("plain").solver().voting.views == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"input": [[1] * 3] * 31, "output": [[1]]}, "a grid of 31 × 3"),
        ({"input": [[1]], "output": [[1] * 31] * 3}, "a grid of 3 × 31"),
        ({"input": [[1, 12]] * 2, "output": [[1]]}, "colour 12"),
    ],
)
@pytest.mark.parametrize("form", ["list", "lines", "one long episode"])
def test_a_pair_that_does_not_fit_is_named_and_alone_left_out(bad, cause, form):
    pairs = list(flipped_grids(36))
    pairs.insert(7, bad)
    texts = {"list": json.dumps(pairs), "lines": "\n".join(map(json.dumps, pairs))}
    Path("p.json").write_text(texts.get(form, json.dumps({"train": pairs[:-1], "test": pairs[-1:]})))
    with plan_for("p.json", held_out=0, **SMALL) as plan:
        kept = pairs_of(plan.dataset.stored.fetch(range(1, 7)))
    assert kept == {Pair(**pair) for pair in pairs if pair != bad} and plan.source["left_out"] == 1
    assert plan.notes[-1].startswith(f"p.json: {'line' if form == 'lines' else 'pair'} 8: {cause}")


def test_the_copy_that_a_killed_run_left_is_removed_by_the_next(monkeypatch, tmp_path):
    scratch = tmp_path / "scratch"
    (scratch / "abduction_tx-notes").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    killed = "import os, abduction_tx.tasks.store as store\nwith store.scratch_store(): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    (left,) = scratch.glob("*/episodes.sqlite")
    with plan_for("rows.jsonl", **SMALL) as in_use:
        train(ROWS, "another", held_out=0, **TINY)
        assert drawn(in_use, 1) and not left.parent.exists()
    assert [path.name for path in scratch.glob("abduction_tx-*")] == ["abduction_tx-notes"]


def test_small_grids_stay_small_and_large_ones_come_few_at_a_time():
    Path("mixed.json").write_text(json.dumps([*flipped_grids(12, [3]), *flipped_grids(12, [30])]))
    with plan_for("mixed.json", held_out=0, batch_size=16, **SMALL) as plan:
        parts = plan.learner(Hardware("cpu")).parts
        assert {parts[step][0].inputs.shape for step in range(10)} == {(16, 4, 9), (1, 4, 900)}


def test_memory_does_not_grow_with_the_data(monkeypatch):
    monkeypatch.setattr(store, "MOST_SCORED", 4)

    def held(count):
        write_episodes("many.jsonl", in_fours(reversals(4 * count)))
        tracemalloc.start()
        with plan_for("many.jsonl"):
            gc.collect()  # or Python's lists of freed tuples would count
            in_use = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return in_use

    held(1)
    assert held(400) < held(40) + 100_000  # keeping the other episodes would take a million bytes


def test_fine_tuning_starts_from_the_model_and_says_so():
    first = train(ROWS, "first", held_out=0, **TINY)
    first.info["calibration"] = {"bias": 1.0}
    first.save("shared")
    still = train(ROWS, "still", init="shared", held_out=0, rate=0, muon_rate=0, **SHORT)
    assert same_weights(still, first) and "calibration" not in load("still").info
    tuned = train(ROWS, "tuned", init="shared", held_out=0, **SHORT)
    assert not same_weights(tuned, first) and tuned.info["recipe"]["rate"] < first.info["recipe"]["rate"]
    init = load("tuned").info["source"]["init"]
    assert init["name"] == "shared" and init["history"]["source"] == first.info["source"]


def test_a_finished_run_is_extended_by_its_stored_command():
    train("sraven-90", "first", **TINY | {"seed": 3})
    before = Path("first/weights.safetensors").read_bytes()
    assert main(["train", "--init=first", "--steps=2", "--batch-size=2", "--device=cpu", "--out=more"]) == 0
    more = load("more")
    assert (more.task.name, more.info["recipe"]["seed"], more.info["recipe"]["width"]) == ("sraven-90", 3, 8)
    assert main([*shlex.split(more.info["command"])[1:], "--out=again", "--device=cpu"]) == 0
    assert same_weights(more, load("again")) and Path("first/weights.safetensors").read_bytes() == before


def test_the_command_reports_what_it_left_out_and_its_score(capsys):
    Path("long.txt").write_text(f"{'1' * 200} -> {'2' * 200}\n" * 2)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    assert main(["train", "--files", "rows.jsonl", "long.txt", "--out=run", "--steps=1", "--device=cpu", *flags]) == 0
    messages = capsys.readouterr().err
    assert "on 9 episodes, with 1 more held out" in messages and "Held out, from the first guess" in messages
    assert "long.txt: line 1 + line 2: a row of 200 cells" in messages
    assert load("run").info["source"]["left_out"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to train on"),
        ({"task": []}, "is empty"),
        ({"task": ["rows.jsonl"]}, "give paths as files="),
        ({"task": [Episode((Pair(3, 4),), (Pair(5, 6),))]}, "episode 1: an input"),
        ({"task": [Episode.of([([1], [2])], [[3]])]}, "only one pair"),
        ({"task": "arc", "held_out": 0.2}, "held_out is for training on files"),
        ({"task": ROWS, "held_out": 1}, "held_out is 1"),
        ({"files": "absent.json"}, "absent.json: No such file"),
        ({"files": ["rows.jsonl", "broken.jsonl"]}, "broken.jsonl: line 2"),
        ({"files": ["rows.jsonl", "french.txt"]}, "has words and rows.jsonl: line 1 has colours"),
        ({"files": "."}, "is inside"),
        ({"files": "french.txt", "init": OLD_MODEL}, "2 of 2 episodes do not fit, such as french.txt"),
        ({"init": OLD_MODEL, "width": 32}, "which cannot change"),
        ({"init": OLD_MODEL, "task": "grammar", "tokens_per_component": 7}, "which cannot change"),
        ({"init": "arc", "task": "arc-wide", "split": "nothing"}, "no split"),
        ({"init": "sraven-90", "task": "grammar"}, "do not fit the task grammar"),
        ({"init": "nothing"}, "not a model"),
        ({"init": 3}, "init is of type int"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(arguments, message):
    Path("french.txt").write_text("".join(translations(12)))
    Path("broken.jsonl").write_text('{"input": [1], "output": [2]}\n{"input": [1], "out\n')
    with pytest.raises(AbductionError, match=message):
        train(out="run", **SHORT | arguments)
    assert not Path("run").exists()


def test_a_model_is_not_trained_over_itself():
    shutil.copytree(OLD_MODEL, "mine")
    with pytest.raises(AbductionError, match="holds the model to start from"):
        train(init="mine", out="./mine", **SHORT)


def test_the_run_of_format_4_opens_and_resumes():
    run = shutil.copytree(FIXTURES / "format_4" / "run", "run")
    stored = json.loads(Path(run, "run.json").read_text())
    assert len(load(run).solve(Episode.of([(["un"], ["one"])], [["deux"]]), "none").predictions) == 1
    model = train(stored["task"], run, files=FIXTURES / "format_4" / "pairs.txt", progress=False, **stored["recipe"])
    assert model.info["cost"]["steps"] == 4


@pytest.mark.parametrize("source", [3, {}, {"vocabulary": 3}, {"vocabulary": {"words": 3}}, {"options": 3}])
def test_a_damaged_source_is_refused(source):
    run = Path(shutil.copytree(FIXTURES / "format_4" / "run", "run"))
    (run / "model.json").write_text(json.dumps(json.loads((run / "model.json").read_text()) | {"source": source}))
    with pytest.raises(AbductionError, match="run"):
        load(run)


@pytest.mark.parametrize(
    ("run", "counts"),
    [("format_4/run_on_repeats", "on 6 episodes"), ("format_5/run", "on 7 episodes")],
)
def test_a_run_on_files_resumes_with_the_episodes_that_it_began_with(capsys, run, counts):
    shutil.copy((FIXTURES / run).with_name("repeated.txt"), ".")
    shutil.copytree(FIXTURES / run, "run")
    command = shlex.split(load("run").info["command"])[1:]
    assert main([*command, "--out=run", "--device=cpu"]) == 0 and load("run").info["cost"]["steps"] == 4
    messages = capsys.readouterr().err
    assert counts in messages and "line 21" in messages and "step 1 of" not in messages


def test_a_run_goes_on_after_a_release_has_replaced_the_model_that_it_began_with(monkeypatch):
    earlier = train("rows", "earlier", **TINY)
    settings = SHORT | {"held_out": 0}
    unbroken = train(ROWS, "unbroken", init=earlier, **settings)
    train(ROWS, "run", init=earlier, stop_after=0, **settings)
    with pytest.raises(AbductionError, match="the model to start from has width"):
        train(ROWS, "run", init="rows", **settings)
    monkeypatch.setitem(REPLACED_MODELS, unbroken.info["source"]["init"]["sha256"], "rows")
    with pytest.raises(AbductionError, match="as it was then"):
        train(ROWS, "run", init=unbroken, **settings)
    assert same_weights(train(ROWS, "run", init="rows", **settings), unbroken)


def test_a_run_named_like_the_model_that_it_starts_from_resumes():
    settings = SHORT | {"init": "rows", "held_out": 0, "steps": 2, "batch_size": 1}
    assert train(ROWS, "rows", stop_after=0, **settings).info["cost"]["steps"] == 1
    assert train(ROWS, "rows", **settings).info["cost"]["steps"] == 2
    assert "source" not in load("rows").info
    again = train(ROWS, "again", **settings | {"init": Path("rows").resolve(), "steps": 1})
    assert "--init ./rows" in again.info["command"]
