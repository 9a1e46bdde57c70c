"""The scores of `reproduce pattern`, beside those that the LPN paper publishes."""

from abduction_tx.experiments.summary import Summary
from abduction_tx.experiments.table import Table, results_of, with_error

_RECORD = "reproduce/cpu/pattern"
_PUBLISHED = {  # by training density: the model, its training episodes, and its scores before and after search
    "1": [
        ["LPN, as its authors report", "2,560,000", "3.2%", "67.5%"],
        ["The same, with a search step in training", "2,560,000", "8.6%", "99.5%"],
    ],
    "0.5": [
        ["LPN, as its authors report", "12,800,000", "under 1%", "41.1%"],
        ["The same, with a search step in training", "12,800,000", "under 1%", "88.0%"],
    ],
}


def _rows(summary: Summary) -> list[list[str]]:
    rows = []
    for density, published in _PUBLISHED.items():
        for model, scores in summary.items():
            before = scores[f"Density {density}, no search"]
            after = scores[f"Density {density}, 100 steps"]
            episodes = f"{before['training_episodes']:,}"
            rows.append([density, f"Our {model}", episodes, with_error(before), with_error(after)])
        rows += [[density, *row] for row in published]
    return rows


def beside_the_lpn_paper() -> Table:
    header = ["Training density", "Model", "Training episodes", "No search", "At most 100 steps"]
    return Table(header, _rows(results_of(_RECORD)), f"{_RECORD}.json", text_columns=2)
