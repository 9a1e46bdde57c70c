"""The pictures of the latent space."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from abduction_tx.errors import AbductionError
from abduction_tx.latents import constituents
from abduction_tx.viz.colours import PALETTE
from abduction_tx.viz.labels import Labels
from abduction_tx.viz.layout import printable

if TYPE_CHECKING:
    from abduction_tx.latents import Latents


def map_points(latents: "Latents", rule: str | None = None) -> np.ndarray:
    "Where all the hypotheses are, or those of one `rule`: [hypotheses, 2]."
    if latents.points is None:
        raise AbductionError("these hypotheses are not on a map yet; pass them through embed")
    if rule is None:
        return latents.points.numpy()
    return latents.points.numpy()[[other == rule for other in latents.rules]]


def recurring_rules(latents: "Latents") -> list[str]:
    "The rules, if there are few enough of them to form islands."
    rules = sorted(set(latents.rules))
    return rules if 1 < len(rules) <= min(60, len(latents.rules) / 2) else []


def short_name(rule: str) -> str:
    return printable(rule)[:40]


def _related_rules(rule: str, seen: "Latents") -> list[str]:
    "Those of `seen` that are `rule` or one of its parts."
    return [known for known in recurring_rules(seen) if known == rule or known in constituents(rule)]


_COLOURS = (*PALETTE[:6], "#332288", "#999933", "#882255")  # no yellow, which is faint, and no grey, which is the rest
_GIVEN: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()  # by figure


def rule_colours(ax: Axes) -> dict[str, str]:
    "The colours that rules have been given so far in the figure that holds `ax`."
    return _GIVEN.setdefault(ax.figure.figure, {})


def _own_colours(seen: "Latents", rules: list[str]) -> dict[str, str]:
    "Each rule in turn takes the colour whose nearest use is the farthest away."
    centres = {rule: seen.vectors[[other == rule for other in seen.rules]].mean(0) for rule in rules}
    colours: dict[str, str] = {}
    for rule in rules:
        nearest_use = dict.fromkeys(_COLOURS, np.inf)
        for other, colour in colours.items():
            nearest_use[colour] = min(nearest_use[colour], float(centres[rule].dist(centres[other])))
        colours[rule] = max(_COLOURS, key=nearest_use.__getitem__)
    return colours


def _give_colours(ax: Axes, seen: "Latents", rules: list[str]) -> dict[str, str]:
    "A rule that is new to the figure takes its own colour, or an unused one if that is taken."
    given = rule_colours(ax)
    own = _own_colours(seen, sorted({*recurring_rules(seen), *rules}))
    for rule in rules:
        unused = [colour for colour in _COLOURS if colour not in given.values()]
        given.setdefault(rule, own[rule] if own[rule] in unused or not unused else unused[-1])
    return given


_GREY = "#D4D4D4"
_STARS = {"s": 80, "c": "#111111", "marker": "*", "edgecolors": "white", "linewidths": 0.4, "zorder": 3}


def _dots(ax: Axes, points: np.ndarray, **style: Any) -> None:
    ax.scatter(points[:, 0], points[:, 1], **style)


def _draw_map(ax: Axes, seen: "Latents", points: np.ndarray, islands: dict[str, np.ndarray]) -> None:
    "Grey `points`, and over them each rule's island in colour, with its name."
    size = float(np.clip(9000 / len(points), 2, 14))
    _dots(ax, points, s=size, c=_GREY, linewidths=0)
    colours = _give_colours(ax, seen, list(islands))
    labels = Labels(ax)
    for rule, island in islands.items():
        _dots(ax, island, s=size, c=colours[rule], linewidths=0)
        labels.add(short_name(rule), island, colours[rule], size=8 if len(islands) > 12 else 9)
    ax.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2", xmargin=0.07, ymargin=0.09)
    ax.spines[:].set_color("#CCCCCC")


def plot_map(
    seen: "Latents", ax: Axes | None = None, rules: Sequence[str] | None = None, others: "Latents | None" = None
) -> Axes:
    "A map with `rules` coloured and named, by default all that recur. The rest, and any `others`, are grey."
    if rules is None:
        rules = recurring_rules(seen)
    for rule in rules:
        _check_rule(rule, seen)
    points = map_points(seen)
    if others is not None:
        points = np.vstack([points, map_points(others)])
    if ax is None:
        _, ax = plt.subplots(figsize=(9.5, 6) if len(rules) > 12 else (7, 4.4), layout="constrained")
    _draw_map(ax, seen, points, {rule: map_points(seen, rule) for rule in rules})
    return ax


def plot_composition(seen: "Latents", unseen: "Latents", rule: str, ax: Axes | None = None) -> Axes:
    "The episodes of one unseen `rule` as stars, with its constituents in colour."
    _check_rule(rule, unseen)
    ax = plot_map(seen, ax, _related_rules(rule, seen), unseen)
    _dots(ax, map_points(unseen, rule), **_STARS)
    ax.set_title(f"★ {short_name(rule)}", fontsize=10, parse_math=False)
    return ax


def _check_rule(rule: str, latents: "Latents") -> None:
    if rule not in latents.rules:
        raise AbductionError(f"no episode on this map has the rule {rule!r}")


def plot_close_up(seen: "Latents", points: np.ndarray, ax: Axes, landmarks: int) -> None:
    "The part of the map that holds `points` and the nearest few of `seen`, with the four commonest rules named."
    distances = np.linalg.norm(map_points(seen) - points.mean(axis=0), axis=1)
    close = distances.argsort()[:landmarks]
    close_points = map_points(seen)[close]
    close_rules = np.array(seen.rules)[close]
    islands = {}
    if recurring_rules(seen):
        for rule, _ in Counter(close_rules.tolist()).most_common(4):
            islands[rule] = close_points[close_rules == rule]
    ax.update_datalim(points)
    _draw_map(ax, seen, close_points, islands)
    ax.margins(0.15)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # fixed, so that the far dots do not widen the view
    _dots(ax, map_points(seen), s=14, c=_GREY, linewidths=0, zorder=0)
    for rule in islands:
        _dots(ax, map_points(seen, rule), s=14, c=rule_colours(ax)[rule], linewidths=0)


def plot_moves(
    seen: "Latents", before: "Latents", after: "Latents", ax: Axes | None = None, close_up: bool = False
) -> Axes:
    "An arrow from each hypothesis `before` search to the same one `after` it."
    starts = map_points(before)
    ends = map_points(after)
    if ax is None:
        _, ax = plt.subplots(figsize=(7, 4.4), layout="constrained")
    if close_up:
        plot_close_up(seen, np.vstack([starts, ends]), ax, landmarks=6)
    else:
        related = {known for rule in before.rules for known in _related_rules(rule, seen)}
        plot_map(seen, ax, sorted(related))
    for start, end in zip(starts, ends, strict=True):
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "#555555", "linewidth": 0.8})
        ax.plot(*np.transpose([start, end]), visible=False)  # names keep clear of lines
    _dots(ax, starts, s=28, c="white", edgecolors="#222222", label="before search", zorder=3)
    _dots(ax, ends, label="after", **_STARS)
    ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)
    return ax
