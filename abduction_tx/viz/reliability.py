"""`plot_reliability`, which sets what a model claimed against how often it was right."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.viz.colours import PALETTE

_Z = 1.96


def _wilson_interval(share: float, count: int) -> list[float]:
    "The least and the greatest chance that could well have given this `share` of `count` answers."
    middle = share + _Z**2 / (2 * count)
    reach = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return [(middle + sign * reach) / (1 + _Z**2 / count) for sign in (-1, 1)]


def plot_reliability(confidence: Sequence[float], right: Sequence[bool], bins: int = 5, ax: Axes | None = None) -> Axes:
    "The share of answers that are `right`, for each bin of `confidence`. Both have one entry for each answer."
    check_number("bins", bins, least=1)
    claims = np.asarray(confidence, dtype=float)
    marks = np.asarray(right, dtype=float)
    if claims.ndim != 1 or claims.shape != marks.shape or not len(claims):
        raise AbductionError("give one confidence and one mark for each answer, and at least one answer")
    if not ((claims >= 0) & (claims <= 1)).all() or not np.isin(marks, (0, 1)).all():
        raise AbductionError("a confidence is from 0 to 1, and a mark is True or False")
    if ax is None:
        _, ax = plt.subplots(figsize=(4.2, 4.2), layout="constrained")

    bin_numbers = np.minimum((claims * bins).astype(int), bins - 1)
    ax.plot([0, 1], [0, 1], "--", color="#999999", linewidth=1)
    means = []
    shares = []
    for number in np.unique(bin_numbers):
        inside = bin_numbers == number
        count = int(inside.sum())
        means.append(float(claims[inside].mean()))
        shares.append(float(marks[inside].mean()))
        least, greatest = _wilson_interval(shares[-1], count)
        ax.vlines(means[-1], least, greatest, color=PALETTE[0], linewidth=1)
        ax.text((number + 0.5) / bins, 1.04, f"{count:,}", ha="center", fontsize=8)
    ax.plot(means, shares, "o-", color=PALETTE[0], clip_on=False)
    ax.text(0.5, 1.11, "answers in each bin", ha="center", fontsize=8, color="#555555")
    ax.set(xlim=(0, 1), ylim=(0, 1.17), xlabel="confidence", ylabel="share of answers that are right", aspect="equal")
    ax.set_xticks(np.linspace(0, 1, bins + 1), minor=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines["left"].set_bounds(0, 1)
    return ax
