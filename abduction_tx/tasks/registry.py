"""The tasks that come with the library. A checkpoint's task is looked up here: no file can name code to import."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from abduction_tx.errors import AbductionError

if TYPE_CHECKING:
    from abduction_tx.tasks.base import Task

_CLASSES = {
    "arc": "abduction_tx.tasks.arc.task:Arc",
    "arc-short": "abduction_tx.tasks.arc.task:ArcShort",
    "arc-wide": "abduction_tx.tasks.arc.wide:ArcWide",
    "sraven-90": "abduction_tx.tasks.sraven.task:Sraven90",
    "sraven-1": "abduction_tx.tasks.sraven.task:Sraven1",
    "grammar": "abduction_tx.tasks.grammar.task:Grammars",
    "rows": "abduction_tx.tasks.rows_and_grids:Rows",
    "grids": "abduction_tx.tasks.rows_and_grids:Grids",
    "pattern": "abduction_tx.tasks.pattern:Pattern",
    "pattern-sparse": "abduction_tx.tasks.pattern:SparsePattern",
}
TASK_NAMES = tuple(_CLASSES)
_WITH_A_MODEL = [name for name in TASK_NAMES if not name.startswith("pattern")]
SHIPPED_MODELS = (*_WITH_A_MODEL, "arc-plain", "arc-lpn", "arc-deterministic", "arc-decoder-only")  # in pretrained/


def get_task(name: str) -> "Task":
    "One of the library's tasks. All but the two of Pattern have a shipped model of the same name."
    if name not in TASK_NAMES:
        raise AbductionError(f"there is no task {name!r}; use {', '.join(TASK_NAMES)}, or pass a Task object in Python")
    return resolve_name(_CLASSES[name])()
