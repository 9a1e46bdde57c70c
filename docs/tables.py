"""Rewrite the tables of the README and the manual from the records in results/.

A table stands between `<!-- table: NAME -->` and `<!-- end of table -->`, and `TABLES` says how each is made.
"""

import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from abduction_tx.records import read_record

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
END = "<!-- end of table -->"
SCORE = "{accuracy:.1%} ± {standard_error:.1%}"
CPU, PLAIN = "reproduce/cpu", "reproduce/plain"
LPN_ON_ARC = "7.75 to 15.5% (LPN)"  # from Macfarlane and Bonnet, "Searching Latent Program Spaces"

Facts = dict[str, Any]


class Table(NamedTuple):
    source: str  # a record's file, or a folder of records, under results/
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # these come first and are aligned left


def results(record: str) -> Any:
    return read_record(record)["results"]


def score(record: str) -> str:
    "A record's score, with its standard error and its number of episodes. No record gives an empty cell."
    return (SCORE + " ({episodes:,})").format(**results(record)) if record else ""


def paper(cell: Facts) -> str:
    return "" if cell["paper"] is None else f"{100 * cell['paper']:.4g}%"


def papers_figure(study: str, column: str) -> str:
    "What the paper reports for its own model, as the record of a study quotes it."
    return paper(results(f"{CPU}/{study}")["Abduction Transformer"][column])


def whole_arc(measure: str, folder: str = "grids") -> float:
    "A share of all of ARC-AGI-1's evaluation set, which is recorded in two parts."
    parts = [results(f"{folder}/arc-small"), results(f"{folder}/arc-large")]
    return fmean([part[measure] for part in parts], weights=[part["episodes"] for part in parts])


def headline() -> Table:
    def row(label: str, record: str, published: str = "") -> list[str]:
        model = record.partition("/")[0]
        return [label, f"`{model}`", f"{results(record)['accuracy']:.1%}", published]

    rows = [
        row("1-D ARC, seen rules", "arc-plain/train-gradient", papers_figure("table-6", "1-D ARC")),
        row("Unseen compositions, gradient search", "arc-plain/test-gradient", papers_figure("table-1", "1-D ARC")),
        row("The same, with our chains of hypotheses", "arc-plain/test-chain"),
        row("Other compositions of two rules, with chains", "arc-plain/unlisted-chain"),
        row("One-row rules that language models invented", "rows/familiar"),
        row("Another such list, without the common rules", "rows/unread"),
        ["ARC-AGI-1 evaluation, two attempts", "`grids`", f"{whole_arc('accuracy_in_attempts'):.1%}", LPN_ON_ARC],
    ]
    return Table("", ["Puzzles", "Model", "Right", "Published"], rows, text_columns=2)


def arc_plain() -> Table:
    "Each split by each search that has a record."
    splits = {
        "train": "Seen rules",
        "test": "Unseen compositions",
        "unlisted": "All other compositions of two",
        "deep": "Compositions of three",
    }
    searches = {"none": "No search", "gradient": "Gradient search", "noisy": "Noisy search", "chain": "Chains"}
    rows = []
    for split, label in splits.items():
        records = [f"arc-plain/{split}-{search}" for search in searches]
        cells = [score(record) if (ROOT / f"results/{record}.json").exists() else "" for record in records]
        rows.append([f"{label} (`{split}`)", *cells])
    return Table("arc-plain", ["Split", *searches.values()], rows)


def claims() -> Table:
    rows = []
    for model, cells in (results(f"{PLAIN}/claims") | results(f"{PLAIN}/lpn-longer")).items():
        seen, unseen = cells["Seen rules"], cells["Unseen compositions"]
        rows.append([model, SCORE.format(**seen), SCORE.format(**unseen), paper(unseen)])
    return Table(PLAIN, ["Model", "Seen rules", "Unseen compositions", "The paper's, unseen"], rows)


def kl_strength() -> Table:
    rows = []
    for strength, cells in results(f"{PLAIN}/kl-strength").items():
        scores = [SCORE.format(**cell) for cell in cells.values()]
        rows.append([strength, *scores, f"{cells['Seen rules']['components']['effective']:.1f}"])
    header = ["KL", "Seen rules", "Validation", "Unseen compositions", "Components"]
    return Table(f"{PLAIN}/kl-strength.json", header, rows)


def arc_designed() -> Table:
    records = {
        "`arc`, seen rules": ["arc/train-none", "arc/train-gradient", ""],
        "`arc`, unseen compositions": ["arc/test-none", "arc/test-gradient", "arc/test-chain"],
    }
    for baseline in ("deterministic", "lpn"):
        by_gradient = f"{CPU}/arc/{baseline}/seed-0/test-gradient-100"  # the shipped model is that seed
        records[f"`arc-{baseline}`, unseen"] = ["", by_gradient, f"arc-{baseline}/test-chain"]
    rows = [[label, *map(score, names)] for label, names in records.items()]
    return Table("", ["Designed tokens", "No search", "Gradient search", "Chains"], rows)


def other_tasks() -> Table:
    def row(label: str, plain: str, designed: str, published: str = "") -> list[str]:
        return [label, score(plain and f"plain-tokens/{plain}"), score(designed), published]

    seen = papers_figure("table-7", "SRAVEN 90%")
    rows = [
        row("Raven's matrices, seen combinations", "sraven-validation-gradient", "sraven-90/validation-gradient", seen),
        row("Unseen ones, trained on 90%", "", "sraven-90/test-gradient", papers_figure("table-2", "SRAVEN 90%")),
        row("Unseen ones, trained on 1%", "", "sraven-1/test-gradient", papers_figure("table-2", "SRAVEN 1%")),
        row("Unseen grammars, 14 examples", "grammar-test-gradient", "grammar/test"),
    ]
    return Table("", ["Task", "Plain network", "Designed tokens", "The paper's"], rows)


def right_when_confident(scored: Facts) -> str:
    "How many answers with a confidence of 0.8 or more were right, if the record lists each answer."
    if "confidence" not in scored:
        return ""
    marks = [mark for claim, mark in zip(scored["confidence"], scored["right"], strict=True) if claim >= 0.8]
    return f"{sum(marks)} of {len(marks)}"


def outside() -> Table:
    labels = {
        "rows/familiar": "Invented rules on one row of colours",
        "rows/unread": "A fresh list of those, without the common rules",
        "symbols/moving-unread": "Invented rules that move letters, words and numbers about",
        "symbols/open-unread": "Invented rules of any kind on those, with sums and ciphers",
        "rows/benchmark": "36 files of the 1D-ARC benchmark",
        "grids/mini-arc": "Half of Mini-ARC, written by people",
        "grids/arc-small": "ARC-AGI-1 evaluation, within 12 × 12",
        "grids/arc-large": "ARC-AGI-1 evaluation, the others",
    }
    rows = []
    for record, label in labels.items():
        scored = results(record)
        in_two = f"{scored['accuracy_in_attempts']:.1%}"
        earlier = "{accuracy:.1%}, {accuracy_in_attempts:.1%}".format(**results(f"earlier/{record}"))
        rows.append([label, score(record), in_two, right_when_confident(scored), earlier])
    measures = ("accuracy", "accuracy_in_attempts")
    whole = [f"{whole_arc(measure):.1%}" for measure in measures]
    earlier = ", ".join(f"{whole_arc(measure, 'earlier/grids'):.1%}" for measure in measures)
    rows.append(["ARC-AGI-1 evaluation, all", *whole, "", earlier])
    return Table("", ["Puzzles", "First answer", "Two attempts", "Right when confident", "Version 0.1.0"], rows)


def held_out_error(setting: str) -> float:
    "After the last step and averaged over seeds: each split's worst test, and then the median of the splits."
    worst = []
    for split in results(f"tpr/{setting}")["errors"].values():
        tests = [split[test]["curve"] for test in ("test1", "test2", "test3")]
        worst.append(max(fmean(curve[-1] for curve in curves) for curves in tests))
    return median(worst)


def tpr() -> Table:
    settings = {
        "None": "none-{}-1x8",
        "Numerical, as written": "numerical-{}-1x8-literal",
        "Categorical, as written": "categorical-{}-1x8-literal",
        "Numerical, recomputed": "numerical-{}-1x8",
        "Categorical, recomputed": "categorical-{}-1x8",
    }
    layers = {"tpr": "TPR-Attention", "attention": "Standard attention", "resnet": "ResNet"}
    rows = []
    for label, setting in settings.items():
        rows.append([label, *(f"{held_out_error(setting.format(layer)):.0e}" for layer in layers)])
    return Table("tpr", ["Interaction of factors", *layers.values()], rows)


def span(ratios: list[float]) -> str:
    return f"{min(ratios):.2f} to {max(ratios):.2f}×"


def cost(run: Facts) -> str:
    return f"{run['core_seconds']:.0f} s, {run['peak_mib']:.0f} MiB"


def speed() -> Table:
    race = results("arc-short/race")
    sooner = race["paper"]["seconds"] / race["plain"]["seconds"]
    steps = results("benchmark/training").values()
    eager, compiled = (span([task[way]["ratio"] for task in steps]) for way in ("eager", "compiled"))
    layer = span([case["forward_and_backward"]["ratio"] for case in results("benchmark/layers").values()])
    batched = results("benchmark/search")["ratio"]
    memory = results("benchmark/memory")["arms"]
    few, many = (memory[f"{episodes} episodes, 1 steps"]["peak_megabytes"] for episodes in (256, 2560))
    solving = results("benchmark/solve")
    rows = [
        ["`race.py`", "Learning: the `plain` preset against `paper`", f"{sooner:.1f}× sooner"],
        ["`training_speed.py`", "A training step, against version 0.1.0", f"{eager} as fast"],
        ["", "The same with `--compile`", f"{compiled} as fast"],
        ["`search_speed.py`", "Batched search, against a loop over puzzles", f"{batched:.1f}× as fast"],
        ["", "Its peak memory on 256 and on 2,560 puzzles", f"{few:.0f} and {many:.0f} MiB"],
        ["`layer_speed.py`", "Denoising attention against torch's, forward and backward", f"{layer} as long"],
        ["`solve_cost.py`", f"`rows` on {solving['rows']['episodes']} puzzles", cost(solving["rows"])],
        ["", "`grids` on one of 30 × 30, searched in full", cost(solving["grids"])],
    ]
    for run in results("files/scaling")["runs"][-2:]:
        rows.append(["`scaling.py`", f"{run['episodes']:,} Raven's matrices, without search", cost(run)])
    return Table("", ["Script", "Measurement", "Result"], rows, text_columns=2)


def own_files() -> Table:
    tuning = results("own-files/tuning")
    rows = [[f"Right {when} fine-tuning", SCORE.format(**tuning[when])] for when in ("before", "after")]
    for run in results("own-files/memory")["runs"]:
        rows.append([f"Peak memory with {run['episodes']:,} episodes", f"{run['peak_mib']:.0f} MiB"])
    return Table("own-files", ["Measurement", "Result"], rows)


def loss_and_time(record: str) -> str:
    minutes = read_record(record)["budget"]["training"]["cost"]["core_seconds"] / 60
    return f"{results(record)['loss']:.3f} in {minutes:.0f} min"


def sizes() -> Table:
    labels = {"small": "96, with 3 + 4", "deep": "96, with 4 + 6", "wide": "128, with 2 + 4"}
    rows = []
    for size, label in labels.items():
        records = [f"sizes/{task}-{size}" for task in ("rows", "grids")]
        rows.append([label, f"{results(records[0])['parameters']:,}", *map(loss_and_time, records)])
    return Table("sizes", ["Width, with encoder + decoder layers", "Parameters", "`rows`", "`grids`"], rows)


TABLES: dict[str, Callable[[], Table]] = {
    "headline": headline,
    "arc-plain": arc_plain,
    "claims": claims,
    "kl-strength": kl_strength,
    "arc-designed": arc_designed,
    "other-tasks": other_tasks,
    "outside": outside,
    "own-files": own_files,
    "sizes": sizes,
    "tpr": tpr,
    "speed": speed,
}


def markdown(table: Table, page: Path) -> str:
    header, *rows = ["| " + " | ".join(cells) + " |" for cells in [table.header, *table.rows]]
    rows = [row.replace(" ± 0.0%", "") for row in rows]  # scores that happen to be all alike are not thereby certain
    rule = "|" + "---|" * table.text_columns + "--:|" * (len(table.header) - table.text_columns)
    up = "../" if page.parent.name == "docs" else ""
    return "\n".join([header, rule, *rows, "", f"From [`results/{table.source}`]({up}results/{table.source})."])


def refreshed(page: Path) -> str:
    "The text of `page`, with each of its tables as the records give it."
    text, *pieces = re.split(r"^<!-- table: (\S+) -->$", page.read_text("utf-8"), flags=re.MULTILINE)
    for name, following in zip(pieces[::2], pieces[1::2], strict=True):
        if name not in TABLES:
            sys.exit(f"{page}: there is no table {name!r}; use {', '.join(TABLES)}")
        if END not in following:
            sys.exit(f"{page}: the table {name!r} has no end; put {END} after it")
        text += f"<!-- table: {name} -->\n\n{markdown(TABLES[name](), page)}\n\n{END}{following.partition(END)[2]}"
    return text


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page), "utf-8", newline="\n")
