"""Every table of figures in the README and the manual, by the name that its page uses."""

from collections.abc import Callable

from abduction_tx.experiments import pattern, plain_tables, program_tables, tpr_tables
from abduction_tx.experiments.layer_speed import CASES
from abduction_tx.experiments.table import Table, comparison, grid, paper_figure, results_of, scores, with_error
from abduction_tx.records import read_record

_STUDIES = "reproduce/cpu"


def _paper(study: str, column: str, model: str = "Abduction Transformer") -> str:
    return paper_figure(results_of(f"{_STUDIES}/{study}")[model][column])


def _right(record: str) -> str:
    return f"{results_of(record)['accuracy']:.1%}"


def _headline() -> Table:
    def row(label: str, plain: str, designed: str, paper: str = "") -> list[str]:
        return [label, _right(plain) if plain else "", _right(designed), paper]

    def arc(label: str, record: str, study: str) -> list[str]:
        return row(f"1-D ARC, {label}", f"arc-plain/{record}", f"arc/{record}", _paper(study, "1-D ARC"))

    def raven(share: int, plain: str) -> list[str]:
        label = f"Raven's matrices, trained on {share}% of combinations"
        return row(label, plain, f"sraven-{share}/test-gradient", _paper("table-2", f"SRAVEN {share}%"))

    rows = [
        arc("seen rules", "train-gradient", "table-6"),
        arc("unseen compositions", "test-gradient", "table-1"),
        row("The same, with chained hypotheses", "", "arc/test-chain"),
        raven(90, "plain-tokens/sraven-test-gradient"),
        raven(1, ""),
        row("Unseen grammars, 14 examples", "plain-tokens/grammar-test-gradient", "grammar/test"),
    ]
    return Table(["Queries wholly right, with search", "Plain network", "Designed tokens", "The paper's"], rows, "")


def _beside_the_paper(columns: dict[str, str]) -> Table:
    "Columns of several studies, each followed by the paper's. `columns` gives the study of each column."
    summaries = {column: results_of(f"{_STUDIES}/{study}") for column, study in columns.items()}
    models = dict.fromkeys(model for summary in summaries.values() for model in summary)
    header = ["Model, designed tokens"]
    rows = {model: [model] for model in models}
    for column, summary in summaries.items():
        header += [column, "The paper's"]
        for model in models:
            score = summary.get(model, {}).get(column)
            rows[model] += [with_error(score), paper_figure(score)] if score else ["", ""]
    return Table(header, list(rows.values()), _STUDIES)


_ARC_SPLITS = {
    "train-none": "`train`, none",
    "train-gradient": "`train`, gradient",
    "test-none": "`test`, none",
    "test-gradient": "`test`, gradient",
    "test-chain": "`test`, chain",
    "unlisted-chain": "`unlisted`, chain",
    "deep-chain": "`deep`, chain of up to 2",
    "deep-chain-3": "`deep`, chain of up to 3",
}


def _arc() -> Table:
    rows = []
    for name, label in _ARC_SPLITS.items():
        record = read_record(f"arc/{name}")
        score = record["results"]
        wrong = f"{score['explained_but_wrong']:.1%}"
        rows.append(
            [label, with_error(score), f"{score['episodes']:,}", wrong, f"{record['budget']['core_seconds']:.0f}"]
        )
    return Table(["Split and search", "Right", "Episodes", "Wrong if explained", "Core-seconds"], rows, "arc")


def _arc_weakest() -> Table:
    by_rule = results_of("arc/train-gradient")["by_rule"]  # each rule's accuracy, then its number of episodes
    rows = []
    for rule in sorted(by_rule, key=by_rule.get)[:3]:
        accuracy, episodes = by_rule[rule]
        rows.append([f"`{rule}`", f"{accuracy:.0%}", str(episodes)])
    return Table(["Weakest seen rules", "Right", "Episodes"], rows, "arc/train-gradient.json")


_ARC_SEARCHES = {
    "adam-0.1": "Adam at 0.1 (the default)",
    "adam-0.03": "Adam at 0.03",
    "adam-0.3": "Adam at 0.3",
    "ascent-0.1": "Plain ascent at 0.1",
    "starts-3": "Adam at 0.1, three starts",
}
_ARC_RECIPES = {
    "base": "None",
    "paper-kl": "Dirichlet KL weight 0.1, against the loss per token",
    "no-kl": "No KL",
    "elementwise": "Element-wise mean",
    "queries": "Only the query is a target",
    "search-step": "Only the query, with one search step in training",
}


def _arc_wide() -> Table:
    rows = []
    for name, label in {"families": "Fresh ones from our generators", "benchmark": "Benchmark files 3 and 4"}.items():
        score = results_of(f"arc-wide/{name}")
        rows.append([label, f"{score['accuracy']:.1%}", str(score["episodes"])])
    return Table(["Episodes, with gradient search", "Right", "Count"], rows, "arc-wide")


def _speed() -> Table:
    step = results_of("benchmark/step")
    fast = step["arms"]["fast"]
    search = results_of("benchmark/search")
    rows = [
        ["Training step of the `cpu` preset, fast against plain", f"{step['ratio']:.2f}×"],
        ["Episodes a second", f"{fast['episodes_per_second']:.0f}"],
        ["Share of the matrix-product peak", f"{fast['share_of_peak']:.0%}"],
        ["Drawing episodes, as a share of a step", f"{fast['drawing_share']:.1%}"],
        ["Peak memory in training", f"{fast['peak_megabytes']:.0f} MB"],
        ["Batched search against a loop of 100 steps an episode", f"{search['ratio']:.1f}×"],
    ]
    for name, arm in search["arms"].items():
        rows.append([f"Episodes solved, {name}", f"{arm['solved']:.1%}"])
    for name, arm in results_of("benchmark/memory")["arms"].items():
        rows.append([f"Peak memory of search, {name}", f"{arm['peak_megabytes']:.0f} MB"])
    return Table(["Measure", "Figure"], rows, "benchmark")


def _layer_speed() -> Table:
    rows = []
    for name, timings in results_of("benchmark/layers").items():
        case = CASES[name]
        ratios = (f"{timings[passes]['ratio']:.2f}×" for passes in ("forward", "forward_and_backward"))
        rows.append([name, str(case.width), str(case.tokens), *ratios])
    return Table(["Case", "Width", "Tokens", "Forward", "Forward and backward"], rows, "benchmark/layers.json")


def _scaling() -> Table:
    rows = []
    for run in results_of("files/scaling")["runs"]:
        each = f"{run['ms_per_episode']:.2f}" if "ms_per_episode" in run else ""
        rows.append([f"{run['episodes']:,}", f"{run['core_seconds']:.2f}", each, f"{run['peak_mib']:.1f}"])
    header = ["Episodes", "Core-seconds", "Milliseconds each", "Peak memory (MiB)"]
    return Table(header, rows, "files/scaling.json", text_columns=0)


def _budgets() -> Table:
    studies = {"table-1": "1-D ARC", "table-2": "SRAVEN", "figure-3": "Grammars", "mean": "1-D ARC, open questions"}
    rows = []
    for study, label in studies.items():
        record = read_record(f"{_STUDIES}/{study}")
        training = " or ".join(f"{episodes:,}" for episodes in record["budget"]["training_episodes"])
        rows.append([label, training, f"{record['sample_size']:,}", str(len(record["seed"]))])
    return Table(["Models", "Training episodes", "Test episodes a seed", "Seeds"], rows, _STUDIES)


def _methods() -> Table:
    tuning = results_of(f"{_STUDIES}/fine-tuning")
    chains = results_of(f"{_STUDIES}/chains")
    methods = {
        "Search the hypothesis": tuning["Search the hypothesis"]["1-D ARC"],
        "Fine-tune the decoder, at most 67 steps": tuning["Fine-tune the weights"]["1-D ARC"],
        "Chain the Abduction Transformer's hypotheses": chains["Abduction Transformer"]["Chained"],
        "Chain the LPN's": chains["LPN"]["Chained"],
    }
    rows = [
        [label, with_error(score), str(score["episodes"]), f"{score['test_core_seconds']:.0f}"]
        for label, score in methods.items()
    ]
    return Table(["Method", "Right", "Episodes", "Core-seconds in all"], rows, _STUDIES)


_SRAVEN_SCORES = {
    "test-gradient": "Unseen combinations",
    "test-none": "The same, no search",
    "test-ceiling": "Ceiling on those puzzles",
    "validation-gradient": "Seen combinations",
    "validation-ceiling": "Ceiling on those puzzles",
}
_SRAVEN_TOKENS = {
    "quick-plain": "Plain: one per value",
    "quick-open": "Alignment tokens",
    "quick-isolated": "Alignment tokens, isolated",
}


def _sraven() -> Table:
    models = ("sraven-90", "sraven-1")
    rows = []
    for name, label in _SRAVEN_SCORES.items():
        rows.append([label, f"`{name}`", *(with_error(results_of(f"{model}/{name}")) for model in models)])
    costs = [read_record(f"{model}/test-gradient")["budget"]["training"]["cost"] for model in models]
    rows.append(["Training time", "`test-gradient`", *(f"{cost['core_seconds'] / 60:.1f} min" for cost in costs)])
    return Table(["Designed tokens", "Record", *(f"`{model}`" for model in models)], rows, "", text_columns=2)


_GRAMMAR_SCORES = {
    "test": "Test grammars",
    "test-none": "Test grammars, no search",
    "lake-baroni": "Episodes from Lake and Baroni's generator",
    "mini-scan": "MiniSCAN (people: 80.7%)",
}


def _grammar() -> Table:
    rows = []
    for name, label in _GRAMMAR_SCORES.items():
        score = results_of(f"grammar/{name}")
        right = with_error(score) if score["episodes"] > 1 else f"{score['accuracy']:.1%}"
        rows.append([label, f"{score['episodes']:,}", right, f"{score['explained']:.1%}"])
    return Table(["Episodes", "Number", "Queries right", "Examples explained"], rows, "grammar")


def _fewer_examples() -> Table:
    coverage = results_of("grammar/coverage")
    rows = []
    for count, (shown, paired) in enumerate(zip(coverage["words_shown"], coverage["pairing_right"], strict=True), 1):
        rows.append([str(count), with_error(results_of(f"grammar/test-{count}")), f"{shown:.1%}", f"{paired:.1%}"])
    header = ["Examples", "Queries right", "Queries whose words are all shown", "Episodes whose pairing is right"]
    return Table(header, rows, "grammar", text_columns=0)


TABLES: dict[str, Callable[[], Table]] = {
    "headline": _headline,
    "arc-plain": plain_tables.shipped,
    "plain-other-tasks": plain_tables.other_tasks,
    "seen-search": plain_tables.seen_search,
    "plain-claims": plain_tables.claims,
    "plain-figure-6": lambda: grid("Model", "reproduce/plain/plain-figure-6"),
    "ladder": lambda: grid("Each adds to those above", "reproduce/plain/ladder"),
    "latent-control": plain_tables.latent_control,
    "race": plain_tables.race,
    "paper-preset": plain_tables.paper_preset,
    "outside": program_tables.headline,
    "rows": program_tables.on_rows,
    "grids": program_tables.on_grids,
    "pattern": pattern.beside_the_lpn_paper,
    "confidence-tested": program_tables.confidence_tested,
    "confidence-fitted": program_tables.confidence_fitted,
    "solve-cost": program_tables.solve_cost,
    "own-files": program_tables.own_files,
    "layer-speed": _layer_speed,
    "arc": _arc,
    "arc-weakest": _arc_weakest,
    "arc-searches": lambda: scores("Search", "arc/search", _ARC_SEARCHES),
    "arc-recipes": lambda: scores("Change", "arc/recipes", _ARC_RECIPES),
    "arc-wide": _arc_wide,
    "speed": _speed,
    "scaling": _scaling,
    "budgets": _budgets,
    "table-1": lambda: comparison(f"{_STUDIES}/table-1", "1-D ARC"),
    "table-2-1": lambda: comparison(f"{_STUDIES}/table-2", "SRAVEN 1%"),
    "table-2-90": lambda: comparison(f"{_STUDIES}/table-2", "SRAVEN 90%"),
    "seen-rules": lambda: _beside_the_paper({"1-D ARC": "table-6", "SRAVEN 90%": "table-7"}),
    "figure-6": lambda: grid("Model", f"{_STUDIES}/figure-6"),
    "figure-3": lambda: grid("Examples", f"{_STUDIES}/figure-3", transposed=True),
    "components": lambda: grid("Components for each example", f"{_STUDIES}/components"),
    "mean": lambda: grid("Mean of the mixtures", f"{_STUDIES}/mean"),
    "training-search": lambda: grid("Search steps in training", f"{_STUDIES}/training-search"),
    "methods": _methods,
    "sraven": _sraven,
    "sraven-tokens": lambda: scores("Tokens", "sraven-1", _SRAVEN_TOKENS),
    "grammar": _grammar,
    "fewer-examples": _fewer_examples,
    "tpr-headline": tpr_tables.headline,
    "tpr-errors": tpr_tables.worst_errors,
    "tpr-roles": tpr_tables.errors_by_role,
    "tpr-cost": tpr_tables.cost,
}
