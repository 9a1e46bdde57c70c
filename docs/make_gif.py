"""Write docs/search.gif: a chosen success of the shipped `arc` model on a composition that it was never trained on."""

from pathlib import Path

from abduction_tx import load, viz


def appeal(solution):
    "Solved, slowly enough to watch, and colourful."
    colours = sum(len(set(example.output)) for example in solution.episode.examples)
    return solution.explains_examples and solution.correct, min(solution.steps, 10), colours


model = load("arc")
options = {"steps": 40, "starts": 1, "tolerance": float("inf")}  # stop at the first step that explains the examples
solutions = model.solve_many(model.task.draw(24, "test", seed=1), "gradient", **options)
trace = viz.trace_search(model, max(solutions, key=appeal).episode, **options)
viz.save_gif(trace, Path(__file__).with_name("search.gif"))
