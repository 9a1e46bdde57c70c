"""Names beside the islands of a scatter plot, clear of its points, its lines and each other."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation, Text

_RINGS = np.array([5, 9, 14, 21, 30, 42, 58])  # from an island to the edge of its name, in points
_ANGLES = np.radians([90, 270, 0, 180, 45, 135, 225, 315, 70, 110, 250, 290, 20, 160, 200, 340])  # the best first
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_CLEARANCE = 4  # from a name to the middle of any mark


def _marks(ax: Axes) -> np.ndarray:
    "Every dot, and points along every line, in pixels: [marks, 2]."
    parts = [np.asarray(dots.get_offsets()) for dots in ax.collections]
    for line in ax.lines:
        corners = np.asarray(line.get_xydata())
        parts.append(np.linspace(corners[:-1], corners[1:], 20).reshape(-1, 2))
    return ax.transData.transform(np.concatenate(parts))


def _places(half_size: np.ndarray) -> np.ndarray:
    "Where a name's middle may go, seen from its island, the nearest first: [places, 2]."
    to_edge = _DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True) * half_size
    return np.concatenate([ring * _DIRECTIONS + to_edge for ring in _RINGS])


def _count_within(places: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    "For each place, how many `others` are within `reach` of it both across and up."
    return (np.abs(places[:, None] - others) < reach).all(axis=-1).sum(axis=-1)


class Labels(Artist):
    "The names on one axes."

    zorder = 0  # drawn before the names

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax = ax
        self.names: list[Annotation] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    def add(self, text: str, island: np.ndarray, colour: str, size: float) -> None:
        "Name the points `island` [points, 2]."
        distances = np.abs(island - np.median(island, axis=0)).sum(axis=1)
        middle = island[distances.argmin()]
        leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}
        name = self.ax.annotate(text, middle, (0, 0), textcoords="offset points", arrowprops=leader)
        name.set(ha="center", va="center", color=colour, fontsize=size, parse_math=False, in_layout=False)
        name.set_bbox({"boxstyle": "square,pad=0.05", "facecolor": "none", "edgecolor": "none"})  # the line ends here
        self.names.append(name)

    def draw(self, renderer: RendererBase) -> None:
        points_per_pixel = 72 / self.ax.figure.dpi
        marks = _marks(self.ax) * points_per_pixel
        lowest, highest = self.ax.bbox.get_points() * points_per_pixel
        middles = np.empty((0, 2))  # of the names that have their places
        half_sizes = np.empty((0, 2))
        for name in self.names:
            island = self.ax.transData.transform(np.asarray(name.xy)) * points_per_pixel
            half_size = np.asarray(Text.get_window_extent(name, renderer).size) * points_per_pixel / 2 + 1
            places = island + _places(half_size)
            outside = (places - half_size < lowest) | (places + half_size > highest)
            cost = _count_within(places, marks, half_size + _CLEARANCE)
            cost += 1000 * _count_within(places, middles, half_size + half_sizes)
            cost[outside.any(axis=1)] += 10_000
            best = places[cost.argmin()]
            name.set_position(tuple(best - island))
            middles = np.vstack([middles, best])
            half_sizes = np.vstack([half_sizes, half_size])
