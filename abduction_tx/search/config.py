"""`SearchConfig`: which search to run, and for how long."""

from dataclasses import dataclass
from typing import Literal

from abduction_tx.config import check_options, option
from abduction_tx.errors import AbductionError
from abduction_tx.search.registry import SEARCHES


@dataclass(frozen=True)
class SearchConfig:
    "How to look for a hypothesis."

    method: str = option("gradient", "how to look for a hypothesis", choices=SEARCHES)
    steps: int = option(100, "the most gradient steps from each start")
    rate: float = option(0.1, "the size of a gradient step", most=1e30)
    optimizer: Literal["adam", "ascent"] = option("adam", "what takes the steps")
    starts: int = option(1, "starting points to try while the examples are unexplained", least=1)
    stop_early: bool = option(True, "stop once the examples are explained")
    tolerance: float = option(0.5, "stop early only when the loss on the examples is below this", infinite=True)
    depth: int = option(2, "the longest chain", least=1)
    clip: float = option(0.0, "the largest norm of an episode's gradient; 0 for no limit")
    keep_first_guess: bool = option(False, "stop early at a first guess that explains the examples, whatever its loss")
    noise: float = option(0.3, "in noisy search, the spread of what is added to the vectors at each step")
    shared_rate: float = option(0.02, "in noisy search, the size of a step that all components take together")
    hold_out: bool = option(False, "in noisy search, predict each example from the others' components alone")
    views: int = option(1, "mirrored or recoloured views of a puzzle that vote, for rows and grids", least=1, most=256)
    searched_views: int = option(1, "how many of those views are searched", least=1)
    give_up: float = option(0.0, "the loss on held-out examples above which two views are all; 0 for no limit")
    chain_above: float = option(0.0, "the loss on held-out examples above which a chain joins the views; 0 for never")
    attempts: int = option(1, "different answers to give for each query, best first", least=1, most=100)

    def __post_init__(self) -> None:
        check_options(self)
        if self.rate == 0:
            raise AbductionError("rate is 0; use a number above 0")
