"""Ends a run on files by answering queries that it never trained on, from the encoder's first guess."""

from collections.abc import Sequence
from dataclasses import replace

from abduction_tx.checkpoints import task_as_trained
from abduction_tx.episodes import Episode
from abduction_tx.marking import Evaluation, add_up, mark_episodes
from abduction_tx.progress import note
from abduction_tx.solving import Model


def with_held_out_score(model: Model, episodes: Sequence[Episode], progress: bool) -> Model:
    """The model with its score on these episodes in `info`.

    Views hide a rule that cares which colour is which. Whether to keep them is tried out on the examples alone, so
    the queries are answered once, in the way that the model will solve, and the score is not the better of two.
    """

    def score(episodes: Sequence[Episode], views: int) -> Evaluation:
        return add_up(mark_episodes(model, episodes, "none", views=views, progress=progress))

    queries = {query for episode in episodes for query in episode.queries}
    examples = [[pair for pair in episode.examples if pair not in queries] for episode in episodes]
    trials = [Episode(tuple(pairs[1:]), (pairs[0],)) for pairs in examples if len(pairs) > 1]
    views = model.solver().voting.views
    if views > 1 and trials and score(trials, 1).accuracy > score(trials, views).accuracy:
        views = 1
        if progress:
            note("The model will solve without views, which predict held-out examples from each other less well.")
    result = score(episodes, views)
    if progress:
        note(f"Held out, from the first guess: {result}.")
    figures = {"episodes": result.episodes, "accuracy": result.accuracy, "standard_error": result.standard_error}
    info = model.info | {"held_out": figures | {"views": views}}
    return Model(replace(model.checkpoint, task=task_as_trained(model.task, info), info=info), model.device)
