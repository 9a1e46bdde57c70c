"""The course's diagrams. They never change, so they ship as pictures, which docs/make_diagrams.py writes."""

from functools import partial

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from abduction_tx.storage import shipped_folder


def _draw(name: str) -> Axes:
    pixels = plt.imread(shipped_folder("docs") / "diagrams" / f"{name}.png")
    height, width, _ = pixels.shape
    ax = plt.figure(figsize=(width / 100, height / 100)).add_axes((0, 0, 1, 1))
    ax.imshow(pixels)
    ax.set_axis_off()
    return ax


draw_architecture = partial(_draw, "architecture")
draw_search_loop = partial(_draw, "search_loop")
draw_readout = partial(_draw, "readout")
draw_tpr_head = partial(_draw, "tpr_head")
