"""The options of each search and of voting, and the one table of searches. It needs no torch, so `--help` is quick."""

from dataclasses import dataclass
from typing import Literal

from abduction_tx.config import check_options, option
from abduction_tx.errors import AbductionError


@dataclass(frozen=True)
class Options:
    "Fields that check themselves. The first guess takes none."

    def __post_init__(self) -> None:
        check_options(self)


@dataclass(frozen=True)
class Steps(Options):
    "What every search that takes gradient steps has."

    steps: int = option(100, "the most gradient steps from each start")
    rate: float = option(0.1, "the size of a gradient step", most=1e30)
    keep_first_guess: bool = option(False, "stop at a first guess that explains the examples, whatever its loss")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rate == 0:
            raise AbductionError("rate is 0; use a number above 0")


@dataclass(frozen=True)
class Descent(Steps):
    "The options of `gradient_search`, from one start."

    optimizer: Literal["adam", "ascent"] = option("adam", "what takes the steps")
    stop_early: bool = option(True, "stop once the examples are explained")
    tolerance: float = option(0.5, "stop early only when the loss on the examples is below this", infinite=True)
    clip: float = option(0.0, "the largest norm of an episode's gradient; 0 for no limit")


@dataclass(frozen=True)
class SearchConfig(Descent):
    "The options of gradient search."

    starts: int = option(1, "starting points to try while the examples are unexplained", least=1)


@dataclass(frozen=True)
class NoisyConfig(Steps):
    "The options of noisy search."

    hold_out: bool = option(False, "predict each example from the other examples' components alone")


@dataclass(frozen=True)
class ChainConfig(NoisyConfig):
    "The options of the search for chains, which refines its last step under noise."

    depth: int = option(2, "the longest chain", least=1)
    stop_early: bool = option(True, "stop once the examples are explained")
    tolerance: float = option(0.5, "stop early only when the loss on the examples is below this", infinite=True)


@dataclass(frozen=True)
class Voting(Options):
    "How the answers of a search become predictions."

    views: int = option(1, "mirrored or recoloured views of a puzzle that vote, for rows and grids", least=1, most=256)
    give_up: float = option(0.0, "the loss on held-out examples above which two views are all; 0 for no limit")
    chain_above: float = option(0.0, "the loss on held-out examples above which a chain votes too; 0 for never")
    attempts: int = option(1, "different answers to give for each query, best first", least=1, most=100)
    look_up: bool = option(True, "answer a query that is an example's input with that example's output")


SEARCHES: dict[str, tuple[str, type[Options]]] = {  # where each is, and its options
    "gradient": ("abduction_tx.search.base:GradientSearch", SearchConfig),
    "chain": ("abduction_tx.search.chain:ChainSearch", ChainConfig),
    "none": ("abduction_tx.search.base:Search", Options),
    "noisy": ("abduction_tx.search.noisy:NoisySearch", NoisyConfig),
}
