"""The pictures of the latent space."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from adjustText import adjust_text
from matplotlib.axes import Axes

from abduction_tx.errors import AbductionError
from abduction_tx.latents import Latents, constituents
from abduction_tx.viz.colours import PALETTE
from abduction_tx.viz.sheets import printable

_COLOURS = (*PALETTE[:6], "#332288", "#999933", "#882255")  # no yellow, which is faint, and no grey, which is the rest


def map_points(latents: Latents, rule: str | None = None) -> np.ndarray:
    "Where all the hypotheses are, or those of one `rule`: [hypotheses, 2]."
    if latents.points is None:
        raise AbductionError("these hypotheses are not on a map yet; pass them through embed")
    if rule is not None and rule not in latents.rules:
        raise AbductionError(f"no episode on this map has the rule {rule!r}")
    return latents.points.numpy()[[rule in (None, other) for other in latents.rules]]


def recurring_rules(latents: Latents) -> list[str]:
    "The rules, if there are few enough of them to form islands."
    rules = sorted(set(latents.rules))
    return rules if 1 < len(rules) <= min(60, len(latents.rules) / 2) else []


def plot_map(
    seen: Latents, ax: Axes | None = None, rules: Sequence[str] | None = None, others: Latents | None = None
) -> Axes:
    "A map with `rules` coloured and named, by default all that recur. The rest, and any `others`, are grey."
    islands = {rule: map_points(seen, rule) for rule in (recurring_rules(seen) if rules is None else rules)}
    points = np.vstack([map_points(group) for group in (seen, others) if group is not None])
    if ax is None:
        _, ax = plt.subplots(figsize=(9.5, 6) if len(islands) > 12 else (7, 4.4), layout="constrained")
    ax.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2", xmargin=0.12, ymargin=0.08)
    size = np.clip(9000 / len(points), 2, 14)
    grey = ax.scatter(points[:, 0], points[:, 1], s=size, c="#D4D4D4", linewidths=0)
    names = []
    left_to_right = sorted(islands, key=lambda rule: np.median(islands[rule][:, 0]))  # so that neighbours differ
    for rule, colour in zip(left_to_right, cycle(_COLOURS)):
        island = islands[rule]
        ax.scatter(island[:, 0], island[:, 1], s=size, c=colour, linewidths=0)
        x, y = island[np.abs(island - np.median(island, 0)).sum(1).argmin()]  # its most central point
        names.append(ax.text(x, y, printable(rule)[:32], color=colour, size=9, parse_math=False, in_layout=False))
    if names:
        marks = np.vstack([np.asarray(dots.get_offsets()) for dots in ax.collections if dots is not grey])
        leader = {"arrowstyle": "-", "color": "#999999", "linewidth": 0.5}
        adjust_text(names, *marks.T, ax=ax, iter_lim=100, expand=(1.15, 1.6), force_text=0.5, arrowprops=leader)
    return ax


def plot_composition(seen: Latents, unseen: Latents, rule: str, ax: Axes | None = None) -> Axes:
    "The episodes of one unseen `rule` as stars, with its constituents in colour."
    stars = map_points(unseen, rule)
    ax = plot_map(seen, ax, sorted({rule, *constituents(rule)} & set(seen.rules)), unseen)
    ax.scatter(stars[:, 0], stars[:, 1], s=80, c="black", marker="*", edgecolors="white", linewidths=0.4)
    ax.set_title(f"★ {printable(rule)}", fontsize=10, parse_math=False)
    return ax


def plot_close_up(seen: Latents, points: np.ndarray, ax: Axes, landmarks: int = 30) -> None:
    "Only those of `seen` that are nearest to `points`, with their four commonest rules named."
    distances = np.linalg.norm(map_points(seen)[:, None] - points, axis=-1).min(1)
    close = distances.argsort()[:landmarks].tolist()
    assert seen.points is not None
    near = Latents(seen.vectors[close], tuple(seen.rules[index] for index in close), seen.points[close])
    plot_map(near, ax, [rule for rule, _ in Counter(near.rules).most_common(4) if recurring_rules(seen)])


def plot_moves(seen: Latents, before: Latents, after: Latents, ax: Axes | None = None, close_up: bool = False) -> Axes:
    "An arrow from each hypothesis `before` search to the same one `after` it."
    starts, ends = map_points(before), map_points(after)
    if ax is None:
        _, ax = plt.subplots(figsize=(7, 4.4), layout="constrained")
    ax.scatter(starts[:, 0], starts[:, 1], s=28, c="white", edgecolors="black", label="before search", zorder=3)
    ax.scatter(ends[:, 0], ends[:, 1], s=50, c="black", marker="*", label="after", zorder=3)
    for start, end in zip(starts, ends, strict=True):
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "#555555", "linewidth": 0.8})
    ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)
    if close_up:
        plot_close_up(seen, np.vstack([starts, ends]), ax)
    else:
        plot_map(seen, ax, sorted(set(seen.rules) & {part for rule in before.rules for part in constituents(rule)}))
    return ax
