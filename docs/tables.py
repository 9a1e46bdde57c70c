"""Rewrite the tables of the README and the manual from the records in results/.

A table stands between `<!-- table: NAME -->` and `<!-- end of table -->`, and `TABLES` says how each is made.
"""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from abduction_tx.experiments.tpr_grid import GRID
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.tpr.substitution import SPLITS

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
END = "<!-- end of table -->"
SCORE = "{accuracy:.1%} ± {standard_error:.1%}"
CPU, PLAIN = "reproduce/cpu", "reproduce/plain"

Facts = dict[str, Any]


class Table(NamedTuple):
    source: str  # a record's file, or a folder of records, under results/
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # these come first and are aligned left


def results(record: str) -> Any:
    return read_record(record)["results"]


def facts(record: str) -> Facts:
    "A record's results and its budget, by name."
    content = read_record(record)
    return content["budget"] | content["results"]


def filled(source: str, columns: dict[str, str], rows: Iterable[Facts], text_columns: int = 1) -> Table:
    "`columns` has the heading of each, and the format that makes its cell from a row's facts."
    cells = [[column.format(**row) for column in columns.values()] for row in rows]
    return Table(source, list(columns), cells, text_columns)


def scores(folder: str, heading: str, labels: dict[str, str], columns: dict[str, str] | None = None) -> Table:
    "A row for each of some evaluations in `folder`."
    rows = [facts(Path(folder, name).as_posix()) | {"label": label} for name, label in labels.items()]
    return filled(folder, {heading: "{label}"} | (columns or {"Right": SCORE, "Episodes": "{episodes:,}"}), rows)


def minutes(record: str) -> float:
    "The core-minutes of training behind a record."
    training = facts(record)["training"]
    return training.get("total_cost", training["cost"])["core_seconds"] / 60


# The studies


def paper(cell: Facts) -> str:
    return "" if cell["paper"] is None else f"{100 * cell['paper']:.4g}%"


def comparison(study: str, column: str) -> Table:
    "One column of a study: each model's score beside the paper's, with its size and the cost of training it."
    cells = {model: columns[column] for model, columns in results(f"{CPU}/{study}").items()}
    rows = [cell | {"model": model, "paper": paper(cell)} for model, cell in cells.items()]
    cost = {"Parameters": "{parameters:,}", "Core-minutes": "{training_core_minutes:.1f}"}
    return filled(f"{CPU}/{study}.json", {"Model": "{model}", "Ours": SCORE, "The paper's": "{paper}"} | cost, rows)


def grid(heading: str, study: str) -> Table:
    "Every score of a study, in its own rows and columns."
    summary = results(study)
    rows = [[row, *(SCORE.format(**cell) for cell in cells.values())] for row, cells in summary.items()]
    return Table(f"{study}.json", [heading, *next(iter(summary.values()))], rows)


def plain_claims() -> Table:
    seen = results(f"{PLAIN}/plain-table-6")
    rows = []
    for model, columns in results(f"{PLAIN}/plain-table-1").items():
        unseen = columns["1-D ARC"]
        on_seen = SCORE.format(**seen[model]["1-D ARC"]) if model in seen else ""
        rows.append([model, on_seen, SCORE.format(**unseen), paper(unseen), str(len(unseen["seeds"]))])
    header = ["Plain tokens, 16 cells", "Seen rules", "Unseen compositions", "The paper's, unseen", "Seeds"]
    return Table(PLAIN, header, rows)


def methods() -> Table:
    tuning = results(f"{CPU}/fine-tuning")
    cells = {
        "Search the hypothesis": tuning["Search the hypothesis"]["1-D ARC"],
        "Fine-tune the decoder, at most 67 steps": tuning["Fine-tune the weights"]["1-D ARC"],
    }
    columns = {"Right": SCORE, "Episodes": "{episodes}", "Core-seconds in all": "{test_core_seconds:.0f}"}
    return filled(CPU, {"Method": "{method}"} | columns, [cell | {"method": method} for method, cell in cells.items()])


def budgets() -> Table:
    studies = {"table-1": "1-D ARC", "table-2": "SRAVEN", "figure-3": "Grammars", "mean": "1-D ARC, open questions"}
    rows = [read_record(f"{CPU}/{study}") | {"label": label} for study, label in studies.items()]
    columns = {"Training episodes": "{budget[training_episodes][0]:,}", "Test episodes a seed": "{sample_size:,}"}
    return filled(CPU, {"Models": "{label}"} | columns, rows)


# The shipped models


def headline() -> Table:
    def row(label: str, record: str, study: str = "") -> list[str]:
        theirs = paper(results(f"{CPU}/{study}")["Abduction Transformer"]["1-D ARC"]) if study else ""
        return [label, SCORE.format(**results(f"arc-plain/{record}")), theirs]

    rows = [
        row("Seen rules, the paper's search", "train-gradient", "table-6"),
        row("Unseen compositions, the paper's search", "test-gradient", "table-1"),
        row("Unseen compositions, chains (the default)", "test-chain"),
        row("Every other composition of two, which no split lists: chains", "unlisted-chain"),
        row("Three steps, though training has at most two: chains", "deep-chain"),
    ]
    return Table("arc-plain", ["1-D ARC, queries wholly right", "`arc-plain`", "The paper's"], rows)


def chained() -> Table:
    rows = []
    for name, (label, study) in CHAINED.items():
        by_gradient = results(study) if study.startswith("arc") else results(f"{study}/seed-0/test-gradient-100")
        rows.append(
            facts(f"{name}/test-chain") | {"label": f"`{name}`: {label}", "gradient": SCORE.format(**by_gradient)}
        )
    columns = {"Unseen compositions": "{label}", "The paper's search": "{gradient}", "Chains": SCORE}
    columns |= {"Episodes chained": "{episodes}", "Training steps": "{training[cost][steps]:,}"}
    return filled("", columns, rows)


def chain_time() -> Table:
    labels = {"validation-chain": "Chains", "validation-noisy": "`--search noisy --steps 250`"}
    columns = {"Right": SCORE, "Episodes": "{episodes}", "Core-seconds in all": "{core_seconds:.0f}"}
    return scores("arc-plain", "The same validation episodes, one run after the other", labels, columns)


def chain_confidence() -> Table:
    labels = {"test-chain": "`test`", "unlisted-chain": "`unlisted`", "deep-chain": "`deep`"}
    columns = {"Right among those at 0.8 or more": "{right_if_confident:.1%}"}
    return scores("arc-plain", "Chains", labels, columns | {"Their share of all right": "{confident_if_right:.1%}"})


def designed() -> Table:
    def row(label: str, plain: str, designed: str, study: str = "", column: str = "1-D ARC") -> list[str]:
        ours = [f"{results(record)['accuracy']:.1%}" if record else "" for record in (plain, designed)]
        return [label, *ours, paper(results(f"{CPU}/{study}")["Abduction Transformer"][column]) if study else ""]

    seen_ravens = ("plain-tokens/sraven-validation-gradient", "sraven-90/validation-gradient")
    rows = [
        row("1-D ARC, seen rules", "arc-plain/train-gradient", "arc/train-gradient", "table-6"),
        row("1-D ARC, unseen compositions", "arc-plain/test-gradient", "arc/test-gradient", "table-1"),
        row("The same, with chains", "arc-plain/test-chain", "arc/test-chain"),
        row("Raven's matrices, seen combinations", *seen_ravens, "table-7", "SRAVEN 90%"),
        row("Unseen ones, trained on 90% of combinations", "", "sraven-90/test-gradient", "table-2", "SRAVEN 90%"),
        row("Unseen ones, trained on 1%", "", "sraven-1/test-gradient", "table-2", "SRAVEN 1%"),
        row("Unseen grammars, 14 examples", "plain-tokens/grammar-test-gradient", "grammar/test"),
    ]
    return Table("", ["Queries wholly right, with search", "Plain network", "Designed tokens", "The paper's"], rows)


def sraven() -> Table:
    models = ("sraven-90", "sraven-1")
    rows = []
    for name, label in SRAVEN.items():
        rows.append([label, f"`{name}`", *(SCORE.format(**results(f"{model}/{name}")) for model in models)])
    rows.append(["Training time", "`test-gradient`", *(f"{minutes(f'{m}/test-gradient'):.1f} min" for m in models)])
    return Table("", ["Designed tokens", "Record", *(f"`{model}`" for model in models)], rows, text_columns=2)


def fewer_examples() -> Table:
    coverage = results("grammar/coverage")
    rows = []
    for count, (shown, paired) in enumerate(zip(coverage["words_shown"], coverage["pairing_right"], strict=True), 1):
        rows.append([str(count), SCORE.format(**results(f"grammar/test-{count}")), f"{shown:.1%}", f"{paired:.1%}"])
    header = ["Examples", "Queries right", "Queries whose words are all shown", "Episodes whose pairing is right"]
    return Table("grammar", header, rows, text_columns=0)


def grids() -> Table:
    table = scores("grids", "Tasks", GRIDS, ATTEMPTS)
    parts = [results("grids/arc-small"), results("grids/arc-large")]
    sizes = [part["episodes"] for part in parts]
    shares = [fmean([part[name] for part in parts], sizes) for name in ("accuracy", "accuracy_in_attempts")]
    whole = ["ARC-AGI-1 evaluation, all", str(sum(sizes)), *(f"{share:.1%}" for share in shares)]
    return table._replace(rows=[*table.rows, whole])


def language() -> Table:
    puzzles = {"tuning": "Invented rows", "grid-tuning": "Invented grids", "arc-training": "ARC-AGI-1 training, small"}
    models = {"earlier": "Short run, generator of 0.1.0", "short": "Short run, today's language", "shipped": "Shipped"}
    rows = []
    for (name, label), (prefix, model) in product(puzzles.items(), models.items()):
        record = f"language/{prefix}-{name}"
        found = results(record)
        rows.append(found | {"label": label, "model": model, "loss": fmean(found["losses"]), "cost": minutes(record)})
    columns = {"Puzzles": "{label} ({episodes})", "Model": "{model}", "Core-minutes": "{cost:.0f}"}
    return filled("language", columns | {"Right": SCORE, "Loss": "{loss:.1f}"}, rows, text_columns=2)


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else ""


def marks_when_sure(record: str) -> list[int]:
    "1 or 0, for each answer whose confidence was 0.8 or more."
    scored = results(record)
    return [mark for claim, mark in zip(scored["confidence"], scored["right"], strict=True) if claim >= 0.8]


def confidence_tested() -> Table:
    rows = []
    for name, label in TESTED.items():
        claims, right = results(name)["confidence"], results(name)["right"]
        sure = marks_when_sure(name)
        overall = [share(sum(claims), len(claims)), share(sum(right), len(right))]
        rows.append([label, *overall, str(len(sure)), share(sum(sure), len(sure)), share(sum(sure), sum(right))])
    header = ["Test", "Mean confidence", "Right", "At 0.8 or more", "Right among those", "Their share of all right"]
    return Table("", header, rows)


def symbols() -> Table:
    rows = []
    for (writer, rules), part in product({"moving": "Within the limits", "open": "Any"}.items(), ("unread", "tuning")):
        name = f"symbols/{writer}-{part}"
        sure = marks_when_sure(name)
        rows.append(facts(name) | {"rules": rules, "part": part, "sure": f"{sum(sure)} of {len(sure)}"})
    columns = {"Rules": "{rules}", "Half": "{part}", "Number": "{episodes}", "First answer": SCORE}
    columns |= {"One of two": "{accuracy_in_attempts:.1%}", "Right at 0.8 or more": "{sure}"}
    return filled("symbols", columns, rows, text_columns=2)


def confidence_fitted() -> Table:
    rows = []
    for name in SHIPPED_MODELS:
        for search, fit in results(f"confidence/{name}")["by_search"].items():
            overall = [str(fit["answers"]), f"{fit['mean_confidence']:.1%}", f"{fit['accuracy']:.1%}"]
            sure = [str(fit["confident"]), f"{fit['right_if_confident']:.1%}" if fit["confident"] else ""]
            rows.append([f"`{name}`", search, *overall, *sure])
    header = ["Model", "Search", "Answers", "Mean confidence", "Right", "At 0.8 or more", "Right among those"]
    return Table("confidence", header, rows, text_columns=2)


def tpr_errors() -> Table:
    "After the last step and averaged over seeds, in the worst of the three tests. The records also have four heads."
    rows = []
    for setting in GRID:
        if setting.heads != 8:
            continue
        result = results(f"tpr/{setting.name}")
        worst = []
        for split in SPLITS:
            tests = [result["errors"][split][test]["curve"] for test in ("test1", "test2", "test3")]
            worst.append(max(fmean(curve[-1] for curve in curves) for curves in tests))
        rows.append([f"`{setting.name}`", str(result["parameters"]), *(f"{error:.1e}" for error in worst)])
    return Table("tpr", ["Setting", "Parameters", *(f"`{split}`" for split in SPLITS)], rows)


PIXEL_LAYERS = {"tpr": "TPR-Attention", "attention": "Attention", "mlp": "MLP"}
PIXEL_MODELS = PIXEL_LAYERS | {"coloured": "TPR-Attention, window in colour", "cnn": "TPR-Attention, plain CNNs"}


def pixel_seeds(name: str) -> list[Facts]:
    return [facts(str(path)) for path in sorted(ROOT.glob(f"results/pixels/{name}-*.json"))]


def pixel_cells(seeds: list[Facts], combine: Callable[[Iterable[float]], float]) -> list[str]:
    parts = [[seed[part] for seed in seeds] for part in ("validation", "test1", "test2", "test3")]
    return [f"{combine(s['right'] for s in part):.1%}, {combine(s['overlap'] for s in part):.3f}" for part in parts]


def pixel_splits() -> Table:
    rows = []
    for (name, label), split in product(PIXEL_LAYERS.items(), SPLITS):
        rows.append([label, f"`{split}`", *pixel_cells(pixel_seeds(f"{name}/{split}"), min)])
    header = ["Worst of three seeds", "Split", "Seen", "Test 1", "Test 2", "Test 3"]
    return Table("pixels", header, rows, text_columns=2)


def pixel_models() -> Table:
    rows = []
    for name, label in PIXEL_MODELS.items():
        seeds = pixel_seeds(f"{name}/square_red")
        budget = [str(len(seeds)), f"{seeds[0]['steps']:,}", f"{fmean(s['core_seconds'] for s in seeds) / 60:.1f}"]
        rows.append([label, *pixel_cells(seeds, fmean), *budget])
    header = ["Mean on `square_red`", "Seen", "Test 1", "Test 2", "Test 3", "Seeds", "Steps", "Core-minutes"]
    return Table("pixels", header, rows)


def found(name: str, kind: str) -> str:
    shares = [seed[kind]["found"] for seed in pixel_seeds(name)]
    return f"{fmean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"


def pixel_search() -> Table:
    kinds = [("search", "start"), ("search", "vector"), ("search", "set"), ("centred", "centred")]
    rows = [[label, *(found(f"{name}/{file}", kind) for file, kind in kinds)] for name, label in PIXEL_LAYERS.items()]
    return Table("pixels", ["Layer", "No search", "One vector", "Set", "Centred set"], rows)


def pixel_heads() -> Table:
    rows = []
    for (kind, label), examples in product({"set": "Set", "heads": "Free heads"}.items(), (3, 16)):
        fit = fmean(seed[f"{kind}-{examples}"]["overlap_on_examples"] for seed in pixel_seeds("tpr/horizontal"))
        rows.append([label, str(examples), f"{fit:.2f}", found("tpr/horizontal", f"{kind}-{examples}")])
    return Table("pixels/tpr", ["Hypothesis", "Examples", "Overlap on the examples", "Found"], rows)


def tpr_roles() -> Table:
    cases = [("numerical", "scale_pos"), ("categorical", "square_pos"), ("categorical", "square_red")]
    rows = []
    for (interaction, split), architecture in product(cases, ("tpr", "attention", "resnet")):
        name = f"{interaction}-{architecture}-1x8"
        seeds = results(f"tpr/{name}")["errors"][split]["test3"]["by_role"]
        *factors, mixed = [fmean(role) for role in zip(*seeds, strict=True)]
        rows.append([f"`{name}`", f"`{split}`", f"{max(factors):.1e}", f"{mixed:.1e}"])
    return Table("tpr", ["Setting", "Split", "Worst of the five factors", "Interaction role"], rows, text_columns=2)


# The records of benchmarks/


def named(entries: dict[str, Facts]) -> list[Facts]:
    return [entry | {"name": name} for name, entry in entries.items()]


def latent_control() -> Table:
    measures = {"neighbours": "Nearest neighbour has the same rule", "constituents": "Constituent is in the nearest 3"}
    rows = [
        results(f"latent/{model}")[name] | {"model": model, "measure": label}
        for model, (name, label) in product(("arc-plain", "arc-short"), measures.items())
    ]
    shares = {"Trained": "{trained:.1%}", "Untrained": "{untrained:.1%}", "Chance": "{chance:.1%}"}
    return filled("latent", {"Model": "`{model}`", "Measure": "{measure}"} | shares, rows, text_columns=2)


def race() -> Table:
    runners = results("arc-short/race")
    rows = []
    for preset, runner in runners.items():
        episodes = runner["steps"] * runner["batch_size"]
        sooner = runners["paper"]["seconds"] / runner["seconds"]
        rows.append([f"`{preset}`", f"{episodes:,}", f"{runner['seconds']:,.0f}", f"{sooner:.1f}×"])
    return Table("arc-short/race.json", ["Preset", "Episodes to half right", "Seconds", "Sooner"], rows)


def training_speed() -> Table:
    rows = [arms | {"task": task} for task, arms in results("benchmark/training").items()]
    columns = {
        "Task": "`{task}`",
        "Episodes a second": "{eager[episodes_a_second]:.0f}",
        "Against the release": "{eager[ratio]:.2f}×",
        "With `--compile`": "{compiled[ratio]:.2f}×",
        "Seconds of compiling": "{compiled[compiling_seconds]:.0f}",
    }
    return filled("benchmark/training.json", columns, rows)


def search_speed() -> Table:
    arms = named(results("benchmark/search")["arms"] | results("benchmark/memory")["arms"])
    columns = {"Seconds": "{seconds:.1f}", "Solved": "{solved:.1%}", "Peak memory (MiB)": "{peak_megabytes:.0f}"}
    return filled("benchmark", {"Search": "{name}"} | columns, arms)


def layer_speed() -> Table:
    sizes = {"Case": "{name}", "Width": "{width}", "Tokens": "{tokens}"}
    ratios = {"Forward": "{forward[ratio]:.2f}×", "Forward and backward": "{forward_and_backward[ratio]:.2f}×"}
    return filled("benchmark/layers.json", sizes | ratios, named(results("benchmark/layers")))


def solve_cost() -> Table:
    costs = {"Puzzles": "{episodes}", "Core-seconds": "{core_seconds:.0f}", "Peak memory (MiB)": "{peak_mib:.0f}"}
    return filled("benchmark/solve.json", {"Model": "`{name}`"} | costs, named(results("benchmark/solve")))


def scaling() -> Table:
    runs = [{"ms_per_episode": ""} | run for run in results("files/scaling")["runs"]]
    times = {"Episodes": "{episodes:,}", "Core-seconds": "{core_seconds:.2f}", "Milliseconds each": "{ms_per_episode}"}
    return filled("files/scaling.json", times | {"Peak memory (MiB)": "{peak_mib:.1f}"}, runs, text_columns=0)


def own_files() -> Table:
    tuning = results("own-files/tuning")
    rows = [
        [f"`{tuning['rule']}`, before", SCORE.format(**tuning["before"])],
        ["After fine-tuning", SCORE.format(**tuning["after"])],
    ]
    for run in results("own-files/memory")["runs"]:
        rows.append([f"Peak memory with {run['episodes']:,} episodes", f"{run['peak_mib']:.0f} MiB"])
    return Table("own-files", ["Measure", "Figure"], rows)


def tpr_cost() -> Table:
    sweeps = results("tpr/cost")
    columns = {"Objects": "{objects}", "Roles × filler size": "{roles} × {filler_size}"}
    columns |= {"Literal, seconds": "{seconds[literal]:.4f}", "Direct, seconds": "{seconds[direct]:.4f}"}
    columns |= {"Literal, numbers": "{largest_tensor[literal]:,}", "Direct, numbers": "{largest_tensor[direct]:,}"}
    return filled("tpr/cost.json", columns, sweeps["more_objects"] + sweeps["larger_objects"], text_columns=0)


# Columns that several tables share, and the label of each record

EXPLAINED = {"Right": SCORE, "Episodes": "{episodes:,}", "Wrong if explained": "{explained_but_wrong:.1%}"}
ATTEMPTS = {"Number": "{episodes}", "First answer": "{accuracy:.1%}", "One of two": "{accuracy_in_attempts:.1%}"}
TRAINED = {"Right": SCORE, "Episodes": "{episodes:,}", "Training episodes": "{training[cost][episodes]:,}"}
QUERIES = {"Number": "{episodes:,}", "Queries right": SCORE, "Examples explained": "{explained:.1%}"}

ARC = {
    "train-none": "`train`, none",
    "train-gradient": "`train`, gradient",
    "test-none": "`test`, none",
    "test-gradient": "`test`, gradient",
    "test-chain": "`test`, chain",
}
CHAINED = {  # each model, and where its score with gradient search is
    "arc-plain": ("plain, 48 cells", "arc-plain/test-gradient"),
    "arc-short": ("plain, 16 cells", f"{PLAIN}/arc-short/abduction"),
    "arc": ("designed tokens", "arc/test-gradient"),
    "arc-deterministic": ("the same, with no sampling", f"{CPU}/arc/deterministic"),
    "arc-lpn": ("the same, one vector", f"{CPU}/arc/lpn"),
}
ARC_SEARCHES = {
    "adam-0.1": "Adam at 0.1 (the default)",
    "adam-0.03": "Adam at 0.03",
    "adam-0.3": "Adam at 0.3",
    "ascent-0.1": "Plain ascent at 0.1",
    "starts-3": "Adam at 0.1, three starts",
}
ARC_RECIPES = {
    "base": "None",
    "paper-kl": "Dirichlet KL weight 0.1, against the loss per token",
    "no-kl": "No KL",
    "elementwise": "Element-wise mean",
    "queries": "Only the query is a target",
    "search-step": "Only the query, with one search step in training",
}
ARC_WIDE = {"families": "Fresh ones from our generators", "benchmark": "Benchmark files 3 and 4"}
ARC_PLAIN = {
    "train-none": "Seen rules, no search",
    "train-gradient": "Seen rules, gradient search",
    "train-chain": "Seen rules, chains",
    "test-none": "Unseen compositions, no search",
    "test-gradient": "Unseen compositions, gradient search",
    "test-noisy": "Unseen compositions, noisy search",
    "test-chain": "Unseen compositions, chains",
    "unlisted-chain": "Every other composition of two (`unlisted`), chains",
    "deep-chain": "Compositions of three (`deep`), chains",
}
PAPER_PRESET = {"paper-train-none": "No search", "paper-train-gradient": "At most 30 steps"}
PLAIN_TOKENS = {
    "sraven-validation-gradient": "SRAVEN, seen combinations",
    "sraven-test-gradient": "SRAVEN, unseen combinations of the 90% split",
    "sraven-test-none": "The same, no search",
    "grammar-test-gradient": "Unseen grammars, 14 examples",
    "grammar-test-none": "The same, no search",
}
SRAVEN = {
    "test-gradient": "Unseen combinations",
    "test-none": "The same, no search",
    "test-ceiling": "Ceiling on those puzzles",
    "validation-gradient": "Seen combinations",
    "validation-ceiling": "Ceiling on those puzzles",
}
SRAVEN_TOKENS = {
    "quick-plain": "Plain: one per value",
    "quick-open": "Alignment tokens",
    "quick-isolated": "Alignment tokens, isolated",
}
GRAMMAR = {
    "test": "Test grammars",
    "test-none": "Test grammars, no search",
    "lake-baroni": "Episodes from Lake and Baroni's generator",
    "mini-scan": "MiniSCAN (people: 80.7%)",
}
ROWS = {
    "unread-arc-wide": "Unread rules: `arc-wide`, which knows a list of rules",
    "unread-one-view": "Unread rules: `rows`, first guess",
    "unread-no-search": "The same, with views that vote",
    "unread": "The same, with search too (the default)",
    "benchmark": "1D-ARC, files 3 and 4 of each family",
}
GRIDS = {
    "mini-arc": "Half of Mini-ARC, written by people",
    "arc-small": "ARC-AGI-1 evaluation, within 12 × 12",
    "arc-large": "ARC-AGI-1 evaluation, the others",
}
OUTSIDE = {
    "rows/unread": "One-row rules that language models invented",
    "symbols/moving-unread": "Their rules that move letters, words and numbers about",
    "symbols/open-unread": "Their rules of any kind on those, sums and ciphers too",
    "rows/benchmark": "36 files of the 1D-ARC benchmark",
    **{f"grids/{name}": label for name, label in GRIDS.items()},
}
TESTED = {
    "rows/unread": "`rows`, unread rules",
    "grids/arc-small": "`grids`, ARC within 12 × 12",
    "grids/arc-large": "`grids`, larger ARC",
}

TABLES: dict[str, Callable[[], Table]] = {
    "headline": headline,
    "designed": designed,
    "chained": chained,
    "chain-time": chain_time,
    "chain-confidence": chain_confidence,
    "outside": lambda: scores("", "Puzzles", OUTSIDE, ATTEMPTS),
    "arc-plain": lambda: scores("arc-plain", "`arc-plain`", ARC_PLAIN, EXPLAINED),
    "plain-claims": plain_claims,
    "plain-figure-6": lambda: grid("Model", f"{PLAIN}/plain-figure-6"),
    "latent-control": latent_control,
    "ladder": lambda: grid("Each adds to those above", f"{PLAIN}/ladder"),
    "paper-preset": lambda: scores("arc-short", "The `paper` preset on seen rules", PAPER_PRESET, TRAINED),
    "race": race,
    "plain-other-tasks": lambda: scores("plain-tokens", "Plain tokens", PLAIN_TOKENS, TRAINED),
    "arc": lambda: scores("arc", "Split and search", ARC, EXPLAINED | {"Core-seconds": "{core_seconds:.0f}"}),
    "arc-searches": lambda: scores("arc/search", "Search", ARC_SEARCHES),
    "arc-recipes": lambda: scores("arc/recipes", "Change", ARC_RECIPES),
    "arc-wide": lambda: scores("arc-wide", "With gradient search", ARC_WIDE),
    "search-speed": search_speed,
    "training-speed": training_speed,
    "budgets": budgets,
    "table-1": lambda: comparison("table-1", "1-D ARC"),
    "table-2-1": lambda: comparison("table-2", "SRAVEN 1%"),
    "table-2-90": lambda: comparison("table-2", "SRAVEN 90%"),
    "table-6": lambda: comparison("table-6", "1-D ARC"),
    "table-7": lambda: comparison("table-7", "SRAVEN 90%"),
    "figure-6": lambda: grid("Model", f"{CPU}/figure-6"),
    "figure-3": lambda: grid("By the number of examples", f"{CPU}/figure-3"),
    "components": lambda: grid("Components for each example", f"{CPU}/components"),
    "mean": lambda: grid("Mean of the mixtures", f"{CPU}/mean"),
    "training-search": lambda: grid("Search steps in training", f"{CPU}/training-search"),
    "methods": methods,
    "sraven": sraven,
    "sraven-tokens": lambda: scores("sraven-1", "Tokens", SRAVEN_TOKENS),
    "grammar": lambda: scores("grammar", "Episodes", GRAMMAR, QUERIES),
    "fewer-examples": fewer_examples,
    "rows": lambda: scores("rows", "Puzzles", ROWS, ATTEMPTS | {"First answer": SCORE}),
    "grids": grids,
    "language": language,
    "pattern": lambda: grid("Model", f"{CPU}/pattern"),
    "symbols": symbols,
    "confidence-tested": confidence_tested,
    "confidence-fitted": confidence_fitted,
    "solve-cost": solve_cost,
    "pixel-splits": pixel_splits,
    "pixel-models": pixel_models,
    "pixel-search": pixel_search,
    "pixel-heads": pixel_heads,
    "tpr-errors": tpr_errors,
    "tpr-roles": tpr_roles,
    "tpr-cost": tpr_cost,
    "layer-speed": layer_speed,
    "scaling": scaling,
    "own-files": own_files,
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
