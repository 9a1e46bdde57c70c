"""The rules by which a setting of the menus becomes something that can be drawn."""

from dataclasses import replace

from abduction_tx.episodes import Episode
from abduction_tx.solving import prepare
from abduction_tx.viz.menus import GIVEN, OWN, Choice
from abduction_tx.viz.shelf import Shelf, objection


class Plan:
    "A choice, with a note for the user on each change that it needed."

    def __init__(self, shelf: Shelf, choice: Choice, puzzles: dict[str, Episode]) -> None:
        self.shelf = shelf
        self.choice = choice
        self.puzzles = puzzles  # the user's own and the one given, where there are any
        self.notes: list[str] = []

    def episode(self) -> Episode:
        if self.choice.source in self.puzzles:
            return self.puzzles[self.choice.source]
        task = self.shelf[self.choice.model].task
        return task.draw(1, self.choice.source, self.choice.number or 0)[0]

    def same_first_search(self, other: "Plan") -> bool:
        return replace(self.choice, versus=other.choice.versus) == other.choice and self.puzzles == other.puzzles

    def use_a_split(self) -> None:
        splits = self.shelf[self.choice.model].task.splits
        source = self.choice.source
        if source not in splits:
            source = "test" if "test" in splits else splits[0]
        self.choice = replace(self.choice, source=source, number=self.choice.number or 0)

    def fit_model_to_puzzle(self) -> None:
        model = self.shelf.taker(self.episode(), preferred=self.choice.model)
        if model != self.choice.model:
            refuses = objection(self.shelf[self.choice.model].task, self.episode())
            why = "cannot take this puzzle" if refuses else "was trained on another kind of puzzle"
            self.notes.append(f"{self.choice.model} {why}, so the model is now {model}.")
        self.choice = replace(self.choice, model=model, number=None)

    def fit_puzzle_to_model(self) -> None:
        if why := objection(self.shelf[self.choice.model].task, self.episode()):
            self.notes.append(f"{self.choice.model} cannot take that puzzle ({why}), so this is one of its own.")
            self.use_a_split()

    def fit_versus(self) -> None:
        versus = self.choice.versus
        if versus and (why := objection(self.shelf[versus].task, self.episode())):
            self.notes.append(f"No comparison, because {versus} cannot take this puzzle ({why}).")
            self.choice = replace(self.choice, versus=None)


def opening_plan(shelf: Shelf, model: str, versus: str | None, episode: Episode | None) -> Plan:
    "These are a program's arguments, so nothing gives way: what does not fit raises `AbductionError`."
    stop_early = shelf[model].solver("gradient", **shelf.options).search.config.stop_early
    plan = Plan(shelf, Choice(model, versus, GIVEN, None, stop_early), {})
    if episode is None:
        plan.use_a_split()
    else:
        plan.puzzles[GIVEN] = episode
    if versus:
        prepare(shelf[versus].task, plan.episode())
    return plan


def next_plan(shown: Plan, asked: Choice, own: Episode | None) -> Plan:
    "`own` is the user's puzzle, if it has just been read from the box."
    plan = Plan(shown.shelf, asked, dict(shown.puzzles))
    if own is not None:
        plan.puzzles[OWN] = own
    if asked.source not in plan.puzzles:
        plan.use_a_split()
    elif own is not None or asked.source != shown.choice.source:
        plan.fit_model_to_puzzle()
    elif asked.number is not None:  # only a split has numbered episodes
        plan.use_a_split()
    else:
        plan.fit_puzzle_to_model()
    plan.fit_versus()
    return plan
