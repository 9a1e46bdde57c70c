"""`Solver`: a model's search and voting with the caller's options, of which any that would not be read is refused."""

from dataclasses import asdict, dataclass, fields
from pkgutil import resolve_name
from typing import Any

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.errors import AbductionError
from abduction_tx.search.base import Search
from abduction_tx.search.options import SEARCHES, Voting
from abduction_tx.tasks.views import View


@dataclass(frozen=True)
class Solver:
    "All that decides how a model solves."

    name: str  # the search's
    search: Search
    voting: Voting
    chain: Search | None  # the search for a chain that votes too, if one may
    options: dict[str, Any]  # every option that is read, with its value


def _own_options(checkpoint: Checkpoint) -> dict[str, Any]:
    "What the training, the tokens, the task and the model ask for, of which the later wins. `method` is a search."
    as_trained = {"method": "gradient", "clip": checkpoint.info.get("recipe", {}).get("search_clip", 0.0)}
    return as_trained | checkpoint.network.adapter.search | checkpoint.task.search | checkpoint.info.get("search", {})


def _lacks(checkpoint: Checkpoint, name: str) -> str | None:
    if name not in tuple(SEARCHES):
        raise AbductionError(f"search is {name!r}; use {' or '.join(SEARCHES)}")
    return resolve_name(SEARCHES[name][0]).lacks(checkpoint.network, checkpoint.library)


def _choose_search(checkpoint: Checkpoint, asked: str | None, own: str) -> str:
    "A search that the model cannot run is refused if it was asked for, and is otherwise replaced."
    name = own if asked is None else asked
    lacking = _lacks(checkpoint, name)
    if not lacking:
        return name
    possible = [other for other in SEARCHES if not _lacks(checkpoint, other)]
    if asked is None:
        return possible[0]
    model = f"{checkpoint.task.name} {checkpoint.network.arch}"
    raise AbductionError(f"this {model} model has no {lacking}; use {' or '.join(possible)}")


def _filled(config: Any, values: dict[str, Any]) -> Any:
    "A configuration of this class, with those of the `values` that are its own."
    return config(**{field.name: values[field.name] for field in fields(config) if field.name in values})


def _idle_voting(checkpoint: Checkpoint, name: str, voting: Voting) -> dict[str, Any]:
    "The options of voting that can have no effect here, each with the value that says so."
    idle: dict[str, Any] = {}
    if name == "chain" or checkpoint.task.view(1) == View():  # a chain's names would not hold in another view
        idle["views"] = 1
    if idle or voting.views == 1:
        idle["give_up"] = 0
    if name in ("chain", "none") or _lacks(checkpoint, "chain"):
        idle["chain_above"] = 0
    return idle


def make_solver(checkpoint: Checkpoint, asked: str | None, given: dict[str, Any], keep_path: bool = False) -> Solver:
    "The model's own way of solving, but for the search that is `asked` for and the options that are `given`."
    given = {option: value for option, value in given.items() if value is not None}
    values = _own_options(checkpoint) | given
    name = _choose_search(checkpoint, asked, _own_options(checkpoint)["method"])

    def build(name: str) -> Search:
        place, config = SEARCHES[name]
        return resolve_name(place)(checkpoint.network, _filled(config, values), checkpoint.library, keep_path)

    search = build(name)
    idle = _idle_voting(checkpoint, name, _filled(Voting, values))
    voting = _filled(Voting, values | idle)
    chain = build("chain") if voting.chain_above else None
    read = asdict(search.config) | {option: value for option, value in asdict(voting).items() if option not in idle}
    if chain:
        read["depth"] = chain.config.depth
    if unread := [option for option in given if option not in read and idle.get(option) != given[option]]:
        raise AbductionError(
            f"the search {name!r} of this {checkpoint.task.name} model does not read {' or '.join(unread)}; "
            f"it reads {', '.join(read)}"
        )
    return Solver(name, search, voting, chain, {"method": name} | read)
