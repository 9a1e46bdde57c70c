"""Every experiment that `abduction-tx reproduce` can run, by name."""

from dataclasses import dataclass
from importlib import import_module

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.settings import Job, Settings


@dataclass(frozen=True)
class Experiment:
    "A summary for `--help`, where the code is, and the defaults of `--preset` and `--seeds`."

    summary: str
    module: str | None = None  # in `abduction_tx.experiments`; a study has none
    preset: str = "cpu"
    seeds: int = 3

    @property
    def is_study(self) -> bool:
        return self.module is None

    def jobs(self, settings: Settings) -> list[Job]:
        "What an experiment that is not a study has still to write."
        module = import_module(f"abduction_tx.experiments.{self.module}")
        return module.jobs(settings)


# What `reproduce` runs when it is given no name, in this order.
DEFAULT_EXPERIMENTS = {
    "table-1": Experiment("unseen compositions of 1-D ARC"),
    "table-2": Experiment("unseen rule combinations of SRAVEN"),
    "table-6": Experiment("seen rules of 1-D ARC"),
    "table-7": Experiment("seen rule combinations of SRAVEN"),
    "figure-3": Experiment("grammars, by the number of examples"),
    "figure-6": Experiment("accuracy by the number of search steps"),
    "components": Experiment("how many components a pair needs"),
    "mean": Experiment("the two readings of the mean of mixtures"),
    "training-search": Experiment("a step of search inside training"),
    "fine-tuning": Experiment("searching the hypothesis, against fine-tuning the weights"),
    "chains": Experiment("chained search, for our network and LPN"),
}
EXPERIMENTS = DEFAULT_EXPERIMENTS | {
    "plain-table-1": Experiment("the plain network and its rivals, on unseen compositions", preset="plain"),
    "plain-table-6": Experiment("the same models on seen rules", preset="plain"),
    "plain-figure-6": Experiment("the same models, by the number of search steps", preset="plain"),
    "ladder": Experiment("from the paper's recipe to ours, one change at a time", preset="plain"),
    "pattern": Experiment("the LPN paper's Pattern task, for our network and LPN"),
    "race": Experiment("the time to half of the seen rules, our plain recipe against the paper's", "race"),
    "seen-search": Experiment("each shipped model on seen rules, with and without search", "seen_search"),
    "confidence": Experiment("fit each shipped model's confidence, and write it into its model.json", "calibration"),
    "outside": Experiment("rows and grids on unread rules and on ARC-AGI-1", "outside_scores"),
    "breadth": Experiment("unread rules, by the breadth of the language that a model trains on", "breadth"),
    "latent-control": Experiment("the plain network's latent space, against an untrained one", "latent_control"),
    "kl-sweep": Experiment("the components that carry weight, as the KL weights grow", "kl_sweep"),
    "sraven-ceiling": Experiment("the score of an exact solver on SRAVEN", "sraven_ceiling"),
    "grammar-coverage": Experiment("what a grammar's first examples give away", "grammar_coverage"),
    "tpr-grid": Experiment("TPR-Attention and its baselines on feature substitution", "tpr_grid", seeds=5),
    "tpr-cost": Experiment("the cost of TPR-Attention's two forms of matching", "tpr_timing"),
    "layer-speed": Experiment("the drop-in attention layer's speed, against torch's", "layer_speed"),
    "solve-cost": Experiment("the time and memory of solve with rows and with grids", "solve_cost"),
    "scaling": Experiment("the time and memory of solve on long files", "scaling"),
    "own-files": Experiment("fine-tuning rows on a file of one rule, and the memory of training on files", "own_files"),
    "gpu": Experiment("check a GPU, time it, and go on with the paper preset for nine minutes", "gpu", preset="paper"),
    "docs": Experiment("rewrite the tables in the README and the manual from the records", "docs"),
}


def get_experiment(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise AbductionError(f"there is no experiment {name!r}; use {', '.join(EXPERIMENTS)}")
    return EXPERIMENTS[name]
