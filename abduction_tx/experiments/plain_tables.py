"""The published tables of the plain network, from their records."""

from abduction_tx.experiments.table import Table, paper_figure, recorded, results_of, with_error
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS

_SCORES = {
    "train-none": "Seen rules, no search",
    "train-gradient": "Seen rules, gradient search",
    "test-none": "Unseen compositions, no search",
    "test-gradient": "Unseen compositions, gradient search",
    "test-noisy": "Unseen compositions, noisy search",
}


def shipped() -> Table:
    rows = []
    for name in recorded("arc-plain", list(_SCORES)):
        score = results_of(f"arc-plain/{name}")
        rows.append([_SCORES[name], with_error(score), f"{score['episodes']:,}", f"{score['explained_but_wrong']:.1%}"])
    return Table(["`arc-plain`", "Right", "Episodes", "Wrong if explained"], rows, "arc-plain")


def seen_search() -> Table:
    rows = []
    for name in recorded("seen-search", SHIPPED_MODELS):
        scores = results_of(f"seen-search/{name}")
        for search in scores.keys() - {"none"}:
            rows.append([f"`{name}`", search, f"{scores['none']:.1%}", f"{scores[search]:.1%}"])
    return Table(["Seen rules", "Search", "Without", "With"], rows, "seen-search", text_columns=2)


_OTHER_TASKS = {
    "sraven-validation-gradient": "SRAVEN, seen combinations",
    "sraven-test-gradient": "SRAVEN, unseen combinations of the 90% split",
    "sraven-test-none": "The same, no search",
    "grammar-test-gradient": "Unseen grammars, 14 examples",
    "grammar-test-none": "The same, no search",
}


def other_tasks() -> Table:
    rows = []
    for name, label in _OTHER_TASKS.items():
        record = read_record(f"plain-tokens/{name}")
        minutes = record["budget"]["training"]["cost"]["core_seconds"] / 60
        rows.append([label, with_error(record["results"]), f"{record['sample_size']:,}", f"{minutes:.0f}"])
    return Table(["Plain tokens", "Right", "Episodes", "Core-minutes of training"], rows, "plain-tokens")


def claims() -> Table:
    "Tables 1 and 6 side by side."
    seen = results_of("reproduce/plain/plain-table-6")
    rows = []
    for model, columns in results_of("reproduce/plain/plain-table-1").items():
        unseen = columns["1-D ARC"]
        on_seen = with_error(seen[model]["1-D ARC"]) if model in seen else ""
        rows.append([model, on_seen, with_error(unseen), paper_figure(unseen), str(len(unseen["seeds"]))])
    header = ["Plain tokens, 16 cells", "Seen rules", "Unseen compositions", "The paper's, unseen", "Seeds"]
    return Table(header, rows, "reproduce/plain")


def latent_control() -> Table:
    measures = {"neighbours": "Nearest neighbour has the same rule", "constituents": "Constituent is in the nearest 3"}
    rows = []
    for model in ("arc-plain", "arc-short"):
        for name, label in measures.items():
            scores = results_of(f"latent/{model}")[name]
            rows.append([f"`{model}`", label, *(f"{scores[key]:.1%}" for key in ("trained", "untrained", "chance"))])
    return Table(["Model", "Measure", "Trained", "Untrained", "Chance"], rows, "latent", text_columns=2)


def race() -> Table:
    runners = results_of("arc-short/race")
    rows = []
    for preset, runner in runners.items():
        episodes = runner["steps"] * runner["batch_size"]
        sooner = runners["paper"]["seconds"] / runner["seconds"]
        rows.append([f"`{preset}`", f"{episodes:,}", f"{runner['seconds']:,.0f}", f"{sooner:.1f}×"])
    return Table(["Preset", "Episodes to half right", "Seconds", "Sooner"], rows, "arc-short/race.json")


def paper_preset() -> Table:
    rows = []
    for name, label in {"none": "No search", "gradient": "At most 30 steps"}.items():
        record = read_record(f"arc-short/paper-train-{name}")
        episodes = record["budget"]["training"]["cost"]["episodes"]
        rows.append([label, with_error(record["results"]), f"{episodes:,}"])
    return Table(["The `paper` preset on seen rules", "Right", "Training episodes"], rows, "arc-short")
