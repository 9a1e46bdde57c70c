"""Write docs/search.gif: the search that the scrubber opens on, a chosen success on rules never trained together."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from abduction_tx import Solution, load, viz
from abduction_tx.viz.cells import Layout
from abduction_tx.viz.colours import PALETTE
from abduction_tx.viz.scrubber import SHOWCASES
from abduction_tx.viz.sheets import Sheet, picture_of


def draw_frame(solution: Solution, step: int) -> Image.Image:
    "The examples, and below them the query with the answer that this step gives."
    (query,) = solution.episode.queries
    examples = [
        [picture_of("input", example.input, "rows"), picture_of("output", example.output, "rows")]
        for example in solution.episode.examples
    ]
    prediction = picture_of("answer", solution.predictions[0], "rows", truth=query.output)
    wrong = sum(cell.wrong for cell in prediction.rows[0])

    figure = Figure((9, 3.6), dpi=100, facecolor="white")
    places = [
        ((0.07, 0.47, 0.91, 0.4), examples),
        ((0.07, 0.17, 0.91, 0.14), [[picture_of("input", query.input, "rows"), prediction]]),
    ]
    for place, pairs in places:
        Layout(Sheet("rows", pairs)).draw(figure.add_axes(place))
    figure.text(0.07, 0.9, "Three examples of a rule that the network was never trained on", size=14)
    figure.text(0.07, 0.33, "Its answer for a new row, while it searches for a rule that fits them", size=14)
    verdict = f"{wrong} wrong cell{'s' * (wrong > 1)}" if wrong else "right"
    colour = PALETTE[3] if wrong else PALETTE[2]
    figure.text(0.07, 0.05, f"Search step {step}: {verdict}", size=17, weight="bold", color=colour)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


model = load("arc-plain")
(episode,) = model.task.draw(1, "test", SHOWCASES["arc-plain"])
trace = viz.trace_search(model, episode, search="gradient")
assert trace.solution.correct and trace.best == trace.last

frames = [draw_frame(solution, step) for step, solution in enumerate(trace.solutions)]
pauses = [1200, *(100 if solution.correct else 300 for solution in trace.solutions[1:-1]), 2000]  # in milliseconds
frames[0].save(Path(__file__).with_name("search.gif"), save_all=True, append_images=frames[1:], duration=pauses, loop=0)
