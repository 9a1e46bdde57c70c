"""`Solver`: a model's search and voting with the caller's options, of which any that would not be read is refused."""

from copy import copy
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any

from torch import Tensor

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.errors import AbductionError
from abduction_tx.hypothesis import Hypothesis, check_hypothesis
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import Found, join
from abduction_tx.search.base import Search
from abduction_tx.search.options import SEARCHES, ChainConfig, Voting
from abduction_tx.tasks.views import View


@dataclass(frozen=True)
class Solver:
    "All that decides how a model solves."

    name: str  # the search's
    search: Search
    voting: Voting
    chain: Search | None  # the search for a chain that votes too, if one may
    options: dict[str, Any]  # every option that is read, with its value
    start: Hypothesis | None  # what takes the place of the first guess, if anything


@dataclass
class StartingFrom(Search):
    "A search that begins at a given mixture, whatever the encoder guesses."

    start: Mixture
    search: Search

    def __call__(self, network: Network, guesses: Mixture, inputs: Tensor, outputs: Tensor) -> list[Found]:
        return self.search(network, join([self.start[None].to(inputs.device)] * len(inputs)), inputs, outputs)


def _own_options(checkpoint: Checkpoint) -> dict[str, Any]:
    "What the training, the tokens, the task and the model ask for, of which the later wins. `method` is a search."
    as_trained = {"method": "gradient", "clip": checkpoint.info.get("recipe", {}).get("search_clip", 0.0)}
    return as_trained | checkpoint.network.adapter.search | checkpoint.task.search | checkpoint.info.get("search", {})


def _filled(kind: Any, config: Any, values: dict[str, Any]) -> Any:
    "An object of this `kind`, with those of the `values` that are fields of its `config`."
    return kind(**{field.name: values[field.name] for field in fields(config) if field.name in values})


def _build(checkpoint: Checkpoint, search: Any, values: dict[str, Any], keep_path: bool = False) -> Search:
    "The search of this name, or a copy of the caller's own, with what the model lends it."
    if isinstance(search, Search):
        search = copy(search)
    elif search in tuple(SEARCHES):
        place, config = SEARCHES[search]
        search = _filled(resolve_name(place), config, values)
    else:
        raise AbductionError(f"search is {search!r}; use {' or '.join(SEARCHES)}, or an instance of Search")
    library = search.library or checkpoint.library
    device = next(checkpoint.network.parameters()).device
    vars(search).update(library=library and library.to(device), keep_path=keep_path)
    return search


def _lacks(checkpoint: Checkpoint, search: str | Search) -> str | None:
    return _build(checkpoint, search, {}).lacks(checkpoint.network)


def _choose_search(checkpoint: Checkpoint, asked: str | Search | None, own: str) -> str | Search:
    "A search that the model cannot run is refused if it was asked for, and is otherwise replaced."
    search = own if asked is None else asked
    lacking = _lacks(checkpoint, search)
    if not lacking:
        return search
    possible = [other for other in SEARCHES if not _lacks(checkpoint, other)]
    if asked is None:
        return possible[0]
    model = f"{checkpoint.task.name} {checkpoint.network.arch}"
    raise AbductionError(f"this {model} model has no {lacking}; use {' or '.join(possible)}")


# A given hypothesis has a view of its own, and its components do not belong to these examples.
_IDLE_FROM_A_START = {"views": 1, "give_up": 0, "chain_above": 0, "hold_out": False, "look_up": False}


def _idle_voting(checkpoint: Checkpoint, search: Search, voting: Voting) -> dict[str, Any]:
    "The options of voting that can have no effect here, each with the value that says so."
    idle: dict[str, Any] = {}
    chains = isinstance(search, ChainConfig)
    if chains or checkpoint.task.view(1) == View():  # a chain's names would not hold in another view
        idle["views"] = 1
    if idle or voting.views == 1:
        idle["give_up"] = 0
    if chains or type(search) is Search or _lacks(checkpoint, "chain"):
        idle["chain_above"] = 0
    return idle


def make_solver(
    checkpoint: Checkpoint, asked: str | Search | None, given: dict[str, Any], keep_path: bool = False
) -> Solver:
    "The model's own way of solving, but for the search that is `asked` for and the options that are `given`."
    given = {option: value for option, value in given.items() if value is not None}
    idle: dict[str, Any] = {}
    if (start := given.pop("start", None)) is not None:
        check_hypothesis("start", start, checkpoint)
        idle |= _IDLE_FROM_A_START
    values = _own_options(checkpoint) | given | idle
    chosen = _choose_search(checkpoint, asked, _own_options(checkpoint)["method"])
    name = chosen if isinstance(chosen, str) else type(chosen).__name__
    search = _build(checkpoint, chosen, values, keep_path)
    idle |= _idle_voting(checkpoint, search, _filled(Voting, Voting, values))
    voting = _filled(Voting, Voting, values | idle)
    chain = _build(checkpoint, "chain", values, keep_path) if voting.chain_above else None

    own = {option: value for option, value in vars(search).items() if option not in ("library", "keep_path")}
    read = (own if isinstance(chosen, str) else {}) | vars(voting)  # an object was given its options when it was made
    read = {option: value for option, value in read.items() if option not in idle}
    if chain:
        read["depth"] = vars(chain)["depth"]
    if unread := [option for option in given if option not in read and idle.get(option) != given[option]]:
        raise AbductionError(
            f"the search {name!r} of this {checkpoint.task.name} model does not read {' or '.join(unread)}; "
            f"it reads {', '.join(read)}"
        )
    plain = {option: value for option, value in own.items() if isinstance(value, int | float | str)}
    return Solver(name, search, voting, chain, {"method": name} | plain | read, start)
