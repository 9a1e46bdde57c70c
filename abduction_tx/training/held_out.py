"""Ends a run on files by answering the episodes that it never trained on."""

from collections.abc import Sequence
from dataclasses import replace

from abduction_tx.checkpoints import task_as_trained
from abduction_tx.episodes import Episode
from abduction_tx.marking import add_up, mark_episodes
from abduction_tx.progress import note
from abduction_tx.solving import Model

MOST_SCORED = 200


def with_held_out_score(model: Model, episodes: Sequence[Episode], progress: bool) -> Model:
    "The model with its score on these episodes in `info`."
    scores = {}
    for views in sorted({model.solver().voting.views, 1}, reverse=True):
        scores[views] = add_up(mark_episodes(model, episodes, "none", views=views, progress=progress))
        if progress:
            note(f"Held out, from the first guess{f' under {views} views' if views > 1 else ''}: {scores[views]}.")
    best = max(scores, key=lambda views: (scores[views].accuracy, views))
    if progress and best < max(scores):
        note("The model will solve without views, which did worse.")
    held_out = {
        "episodes": len(episodes),
        "accuracy": scores[best].accuracy,
        "standard_error": scores[best].standard_error,
        "views": best,
        "accuracy_by_views": {str(views): score.accuracy for views, score in scores.items()},
    }
    info = model.info | {"held_out": held_out}
    return Model(replace(model.checkpoint, task=task_as_trained(model.task, info), info=info), model.device)
