"""The one table of searches."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abduction_tx.search.base import Search

SEARCHES = {
    "gradient": "abduction_tx.search.restarts:GradientSearch",
    "chain": "abduction_tx.search.chain:ChainSearch",
    "none": "abduction_tx.search.base:FirstGuess",
    "noisy": "abduction_tx.search.noisy:NoisySearch",
}


def search_class(method: str) -> "type[Search]":
    return resolve_name(SEARCHES[method])
