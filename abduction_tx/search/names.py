"""`checked_names`: a step of a chain keeps its name only if it does what the name says."""

from collections.abc import Sequence
from functools import partial

from abduction_tx.episodes import Item
from abduction_tx.tasks.base import Task

OWN = "a rule read from the examples"  # the encoder's hypothesis, which claims no name
REFINED = " (refined)"  # follows the name of a step that gradient search has changed
UNNAMED = "an unnamed step"


def checked_names(task: Task, names: Sequence[str], stages: Sequence[Sequence[Item]]) -> tuple[str, ...]:
    "`stages` holds the examples' inputs, and then what each step made of them."
    checked = []
    for step, name in enumerate(names):
        rule = name.removesuffix(REFINED)
        apt = rule == OWN or all(map(partial(task.follows, rule), stages[step], stages[step + 1]))
        checked.append(name if apt else UNNAMED)
    return tuple(checked)
