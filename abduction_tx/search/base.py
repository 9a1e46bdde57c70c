"""`Search`, the interface through which a model looks for hypotheses, and `Chain`, which is what a search finds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.config import SearchConfig
from abduction_tx.tasks.base import Batch


@dataclass(frozen=True)
class Chain:
    "Hypotheses to apply in turn."

    names: tuple[str, ...]
    links: tuple[Mixture, ...]  # each a batch of one
    steps: int = 0  # gradient steps spent on finding them

    @classmethod
    def single(cls, hypothesis: Mixture, steps: int = 0) -> "Chain":
        return cls((), (hypothesis,), steps)

    def then(self, name: str, link: Mixture, steps: int = 0) -> "Chain":
        return Chain((*self.names, name), (*self.links, link), steps)


def join(hypotheses: Sequence[Mixture]) -> Mixture:
    "Batches of hypotheses as one batch."
    vectors = torch.cat([hypothesis.vectors for hypothesis in hypotheses])
    log_weights = torch.cat([hypothesis.log_weights for hypothesis in hypotheses])
    return Mixture(vectors, log_weights)


class Search(ABC):
    "A way to get from examples to hypotheses. `library` is the checkpoint's episodes of known rules, if it has any."

    batched = True  # does it gain from having many episodes at once?
    suits_views = True  # may it be given a mirrored or recoloured episode? Not if it names what it finds.

    def __init__(self, network: Network, config: SearchConfig, library: Batch | None) -> None:
        self.network = network
        self.config = config

    @classmethod
    def lacks(cls, network: Network, library: Batch | None) -> str | None:
        "What a model lacks for this search, in words, if anything."
        return None if network.searchable else "hypothesis to search"

    @abstractmethod
    def __call__(self, inputs: Tensor, outputs: Tensor) -> list[Chain]:
        "A chain for each episode, from its examples [episodes, examples, length]."


class FirstGuess(Search):
    "No search: the encoder's own hypothesis."

    @classmethod
    def lacks(cls, network: Network, library: Batch | None) -> str | None:
        return None

    def __call__(self, inputs: Tensor, outputs: Tensor) -> list[Chain]:
        guesses = self.network.hypothesise(inputs, outputs)
        return [Chain.single(guesses[index : index + 1]) for index in range(len(inputs))]
