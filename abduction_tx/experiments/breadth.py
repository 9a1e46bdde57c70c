"""`reproduce breadth`: train the same small network on ever more of the language of rows, and score it on unread
rules.
"""

import sys
from functools import partial
from pathlib import Path

from abduction_tx.experiments.outside import invented
from abduction_tx.experiments.outside_scores import record_scores
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.tasks.programs import rows
from abduction_tx.training.loop import train

_STEPS = 2500


def _train_and_score(split: str, settings: Settings, path: Path) -> None:
    folder = settings.runs / "rows" / split
    progress = sys.stderr.isatty()
    model = train("rows", folder, "quick", hardware=settings.hardware, progress=progress, split=split, steps=_STEPS)
    record_scores(model, invented("unread"), path, "breadth", method="none", views=8)


def jobs(settings: Settings) -> list[Job]:
    splits = [f"breadth-{level}" for level in range(1, rows.FULL + 1)]
    return settings.missing({f"rows/{split}.json": partial(_train_and_score, split, settings) for split in splits})
