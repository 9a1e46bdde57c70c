"""What is drawn is what the model did, for every task, and a user's words stay text."""

import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
from made_up import made_up_solution
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image

from abduction_tx import AbductionError, Episode, Pair, load, viz
from abduction_tx.latents import draw_landmarks, expected_vectors
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.frames import Film
from abduction_tx.viz.html import episode_html, mixture_html, solution_html
from abduction_tx.viz.layout import episode_sheet, solution_sheet
from abduction_tx.viz.maps import map_points, plot_close_up, recurring_rules, rule_colours
from abduction_tx.viz.terminal import solution_text

ODD_WORDS = ["<script>alert(1)</script>", '"><img src=x>', r"$\nosuchcommand$", "\x1b[2J\x9b\x07", "a\u202eb\nc"]


@pytest.fixture(autouse=True)
def no_figures_left():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def trace():
    model = load("arc")
    landmarks = viz.encode_episodes(model, model.task.draw(24))
    return viz.trace_search(model, model.task.draw(1, "validation")[0], landmarks, steps=4, stop_early=False)


def answered(episode, predictions=None, **fields):
    predictions = predictions or tuple(query.output for query in episode.queries)
    fitted = tuple(example.output for example in episode.examples)
    return made_up_solution(episode, predictions, **{"example_predictions": fitted} | fields)


def marked(sheet):
    cells = [(line.label, [cell for block in line.blocks for cell in block]) for line in sheet.lines]
    return [(label, index) for label, row in cells for index, cell in enumerate(row) if cell.wrong]


@pytest.mark.parametrize("word", ODD_WORDS)
def test_a_users_words_stay_text(word):
    episode = Episode((Pair([word], [word]),), (Pair([word], ["RED"]),), word)
    solution, tags, parser = answered(episode, ((word,),), chain=(word,), warnings=(word,)), set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(episode_html(episode) + solution_html(solution))
    assert tags == {"div", "span", "b"}
    for colour in (False, True):
        text = solution_text(solution, colour)
        assert (re.sub(r"\x1b\[[0-9;]+m", "", text) if colour else text).replace("\n", "").isprintable()
    for ax in (viz.plot_solution(solution), viz.plot_rows([[word]], [word])):
        ax.figure.canvas.draw()  # raises if the word is read as mathematics


@pytest.mark.parametrize(
    ("given", "truth", "predicted", "marks"),
    [
        ((1, 0, 0), (0, 1, 0), (0, 1, 0), []),
        ((1, 0, 0), (0, 1, 0), (1, 1, 0), [("prediction", 0)]),
        (((0,) * 4,) * 2, ((1, 2, 3, 4),), ((1, 2, 0, 4),), [("query 1", 10)]),
        (("dax",), ("RED", "RED"), ("RED",), [("query 1", 3)]),
        (("dax",), ("RED",), ("RED", "BLUE"), [("query 1", 3)]),
        (("dax",), ("RED",), (), [("query 1", 2)]),
    ],
)
def test_exactly_the_wrong_cells_are_marked(given, truth, predicted, marks):
    solution = answered(Episode((Pair(given, truth),), (Pair(given, truth),)), (predicted,))
    assert marked(solution_sheet(solution)) == marks
    assert ("^" in solution_text(solution)) == bool(marks)


def test_every_view_shows_a_chain_and_admits_a_failure():
    episode = Episode.of([([1, 0, 0], [0, 0, 1])], [[2, 0, 0]])
    fields = {"chain": ("left", "right"), "intermediates": (((0, 2, 0),),), "example_predictions": ((0, 1, 1),)}
    solution = answered(episode, ((0, 0, 2),), explains_examples=False, **fields)
    ax = viz.plot_solution(solution)
    figure_text = " ".join([ax.get_xlabel(), *(label.get_text() for label in ax.get_yticklabels())])
    for text in (solution_text(solution), solution_html(solution), figure_text):
        assert all(part in text for part in ("left, then right", "after left", "does not explain"))
    assert "after left   020" in solution_text(solution)
    assert marked(solution_sheet(solution)) == [("model", 1)]


@pytest.mark.parametrize("pair", [Pair([], []), Pair([[1, 2], [3, 4]], [[12, -1]]), Pair([0.5, None], [True, 300])])
def test_episodes_that_no_model_takes_can_still_be_drawn(pair):
    episode = Episode((pair,), (Pair(pair.input),))
    viz.plot_episode(episode).figure.canvas.draw()
    assert "example 1" in episode_html(episode) and "?" in episode_html(episode)


def test_outputs_are_circles_only_if_they_name_colours():
    (line,) = episode_sheet(Episode.of([(["red"], ["RED", "JUMP"])], [])).lines
    assert [cell.shape for block in line.blocks for cell in block] == ["word", "note", "circle", "word"]


def test_text_and_html_need_no_plotting_library():
    script = "import sys, abduction_tx.viz.html, abduction_tx.viz.terminal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert not {"matplotlib", "torch", "sklearn", "ipywidgets"} & set(loaded)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.delitem(sys.modules, "abduction_tx.viz.widgets", raising=False)
    with pytest.raises(AbductionError, match=r"ipywidgets.*\[lab\]"):
        viz.Scrubber()


@pytest.mark.parametrize("name", [name for name in SHIPPED_MODELS if name != "arc-decoder-only"])
def test_a_trace_is_the_solvers_search(name):
    model, options = load(name), {"steps": 2, "stop_early": False, "starts": 1, "views": 1}
    episode, landmarks = model.task.draw(1, "validation")[0], viz.encode_episodes(model, model.task.draw(8))
    trace, solved = viz.trace_search(model, episode, landmarks, **options), model.solve(episode, "gradient", **options)
    assert replace(trace.solutions[trace.best], steps=solved.steps) == solved
    if trace.best == solved.steps:  # the steps taken are one of the signs
        assert trace.solutions[trace.best].confidence == pytest.approx(solved.confidence, abs=1e-3)
    assert torch.allclose(trace.path.vectors[trace.best], expected_vectors(solved.hypotheses[0]))
    assert viz.plot_search(trace, 0).tobytes() != viz.plot_search(trace, -1).tobytes()
    assert mixture_html(solved.hypotheses[0]).count("<span") == trace.weights[0].numel()


def test_weights_sit_over_the_example_that_they_came_from(trace):
    model, episode = trace.model, trace.solutions[0].episode
    for examples in (episode.examples, episode.examples[1:] + episode.examples[:1]):
        weights = viz.trace_search(model, replace(episode, examples=examples), trace.landmarks, steps=0).weights[0]
        for row, example in zip(weights, examples, strict=True):
            alone = model.solve(replace(episode, examples=(example,)), "none").hypotheses[0].log_weights
            assert torch.allclose(row / row.sum(), alone.exp(), atol=1e-4)


def test_a_gif_has_a_frame_for_each_step(trace, tmp_path):
    viz.save_gif(trace, tmp_path / "search.gif")
    with Image.open(tmp_path / "search.gif") as gif:
        assert gif.n_frames == len(trace.solutions) == 5
    with pytest.raises(AbductionError, match="cannot write"):
        viz.save_gif(trace, tmp_path / "missing" / "search.gif")
    with pytest.raises(AbductionError, match="steps 0 to 4"):
        viz.plot_search(trace, 5)


def test_the_measures_fall_to_chance_on_noise():
    vectors = torch.randn(3000, 16, generator=torch.Generator().manual_seed(0))
    seen = viz.Latents(vectors[:2000], tuple("abcdefghij") * 200)
    rules = tuple(">".join(np.random.default_rng(seed).choice(list("abcdefghij"), 2, False)) for seed in range(1000))
    for score, chance in (
        viz.neighbour_accuracy(seen),
        viz.constituent_recall(seen, viz.Latents(vectors[2000:], rules)),
    ):
        assert score == pytest.approx(chance, abs=0.03)


def test_a_collapsed_space_still_has_a_map():
    (flat,) = viz.embed(viz.Latents(torch.ones(10, 4), ("a", "b") * 5))
    assert flat.points.isfinite().all()


def test_a_gif_replaces_only_an_earlier_search(trace, tmp_path):
    notes, holiday, search = tmp_path / "notes.gif", tmp_path / "holiday.gif", tmp_path / "search.gif"
    notes.write_text("my notes")
    Image.new("P", (4, 4)).save(holiday)
    for path in (notes, holiday):
        before = path.read_bytes()
        with pytest.raises(AbductionError, match="not a GIF that save_gif wrote"):
            viz.save_gif(trace, path)
        assert path.read_bytes() == before
    heights = []
    for versus in (None, trace):
        viz.save_gif(trace, search, dpi=30, versus=versus)
        with Image.open(search) as gif:
            heights.append(gif.height)
    assert heights[1] == 2 * heights[0]


def test_every_picture_shows_a_warning(trace):
    warned = replace(trace.solutions[-1], warnings=("no example shows twcie",))
    assert "twcie" in solution_html(warned) and "twcie" in viz.plot_solution(warned).get_xlabel()
    film = Film(replace(trace, solutions=(*trace.solutions[:-1], warned)))
    calm, alarmed = (np.asarray(film.frame(step))[-16:] for step in (0, trace.last))
    assert (calm == 255).all() and not (alarmed == 255).all()


def test_curves_are_drawn_from_the_entries_that_have_them():
    old = {"loss": 2.0, "cross_entropy": 1.0, "dirichlet_kl": 0.5, "gaussian_kl": 0.5, "accuracy": 0.1}
    history = [old | {"step": 10}, old | {"step": 20, "live": 0.7}]
    assert len(viz.plot_metrics(history[:1])[2].lines) == 1
    assert viz.plot_metrics(history)[2].lines[1].get_xydata().tolist() == [[20, 0.7]]


def islands(rules):
    "Twelve points for each rule, around places drawn at random."
    generator = torch.Generator().manual_seed(0)
    points = torch.rand(len(rules), 2, generator=generator).repeat(12, 1)
    points += 0.006 * torch.randn(points.shape, generator=generator)
    return viz.Latents(points, tuple(rules) * 12, points)


def test_names_on_a_map_hide_no_point_and_no_other_name():
    seen = islands([f"rule number {number}" for number in range(37)])
    ax = viz.plot_map(seen)
    ax.figure.canvas.draw()
    boxes = [Text.get_window_extent(name) for name in ax.texts]
    assert len(boxes) == 37
    for box in boxes:
        assert box.count_contains(ax.transData.transform(seen.points.numpy())) == 0
        assert box.count_overlaps(boxes) == 1


def test_a_colour_means_one_rule_in_all_the_panels_of_a_figure(trace):
    _, axes = plt.subplots(1, 3)
    for ax, rules in zip(axes, ["ab", "cd", "db"], strict=True):
        viz.plot_map(islands("abcd"), ax, list(rules))
    used = {(name.get_text(), to_hex(name.get_color())) for ax in axes for name in ax.texts}
    assert len(used) == len({colour for _, colour in used}) == 4

    first = Film(replace(trace, landmarks=replace(trace.landmarks, rules=("a", "b") * 12)))
    second = Film(replace(trace, landmarks=replace(trace.landmarks, rules=("b", "c") * 12)), beside=first)
    assert rule_colours(first.map_axes).items() < rule_colours(second.map_axes).items()
    assert len(set(rule_colours(second.map_axes).values())) == 3


def test_a_rule_keeps_its_colour_in_a_close_up_of_another_map():
    seen = islands("abcdefghijkl")
    whole = rule_colours(viz.plot_map(seen))
    redrawn = replace(seen, points=-seen.points.flip(1))
    for rule in whole:
        _, ax = plt.subplots()
        plot_close_up(redrawn, map_points(redrawn, rule), ax, landmarks=3)
        assert rule_colours(ax)[rule] == whole[rule]


def turned(*sizes):
    "Grids of these sizes, each with its transpose. The last is the query."
    grids = [np.random.default_rng(0).integers(0, 10, size) for size in sizes]
    *examples, query = (Pair(grid, grid.T) for grid in grids)
    return Episode(tuple(examples), (query,))


def figure_text(ax):
    return "\n".join([ax.get_title(), *(label.get_text() for label in ax.get_yticklabels()), ax.get_xlabel()])


@pytest.mark.parametrize(
    ("predicted", "marks"),
    [
        (((1, 2), (3, 4)), ["..", ".."]),
        (((1, 2), (3, 0)), ["..", ".^"]),
        (((1, 2),), ["..", "^^"]),
        (((1, 2, 0),) * 3, ["..^", "^^^", "^^^"]),
        ((1,), [".^", "^^"]),
    ],
)
def test_a_grid_of_the_wrong_size_is_marked_where_it_differs(predicted, marks):
    pair = Pair(((0,),) * 3, ((1, 2), (3, 4)))
    solution = answered(Episode((pair,), (pair,)), (predicted,))
    prediction = solution_sheet(solution).bands[-1][1]
    assert ["".join("^" if cell.wrong else "." for cell in row) for row in prediction.rows] == marks
    assert solution_text(solution).count("^") == "".join(marks).count("^")
    viz.plot_solution(solution).figure.canvas.draw()


@pytest.mark.parametrize("columns", [32, 80, 200])
@pytest.mark.parametrize("colour", [False, True])
def test_a_terminal_gets_every_cell_within_its_width(columns, colour, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    rows = Episode((Pair([7] * 96, [7] * 5),), (Pair([7] * 3, [7] * 70),))
    for episode in (turned((30, 30), (1, 12), (25, 4)), rows):
        solution = answered(episode)
        *drawing, _, _ = re.sub(r"\x1b\[[0-9;]+m", "", solution_text(solution, colour)).splitlines()
        assert max(map(len, drawing)) <= columns
        items = [item for pair in episode.examples + episode.queries for item in (pair.input, pair.output)]
        assert "".join(drawing).count("7") == sum(np.equal(item, 7).sum() for item in items)


def test_a_notebook_shows_a_grids_own_colours():
    episode = turned((30, 30), (2, 5))
    sources = re.findall(r"base64,([^\"]+)", episode_html(episode))
    items = [item for pair in episode.examples + episode.queries for item in (pair.input, pair.output)]
    for source, item in zip(sources, items, strict=True):
        pixels = np.asarray(Image.open(BytesIO(b64decode(source))))
        size = (len(pixels) - 2) // len(item)
        middles = pixels[size // 2 :: size, size // 2 :: size] / 255
        assert [[ARC_COLOURS.index(to_hex(pixel).upper()) for pixel in row] for row in middles] == list(map(list, item))


def test_two_rows_that_give_one_are_not_always_a_ravens_matrix():
    assert episode_sheet(Episode.of([([[9] * 7] * 2, [[9] * 7])], [[[8] * 7] * 2])).bands


@pytest.mark.parametrize("items", [[(1, 0), (0, 1), (1, 1)], [("dax",), ("RED",), ("BLUE",)]])
def test_confidence_comes_first_and_further_attempts_are_shown(items):
    given, truth, other = items
    episode = Episode((Pair(given, truth),), (Pair(given, truth),))
    solution = answered(episode, (other,), confidence=(0.42,), attempts=((other, truth),))
    for text in (solution_text(solution), solution_html(solution), figure_text(viz.plot_solution(solution))):
        assert text.index("Confidence: 42%") < text.index("attempt 2") < text.index("explains every example")
        assert "but attempt 2 is right" in text
    assert "attempt" not in solution_text(replace(solution, attempts=((other,),)))


def test_the_confidence_is_repeated_when_it_would_scroll_away(monkeypatch):
    monkeypatch.setenv("LINES", "24")
    for side, times in [(3, 1), (30, 2)]:
        solution = answered(turned((side, side), (side, side)), confidence=(0.5,))
        assert solution_text(solution).count("Confidence: 50%") == times


def test_a_frame_shows_its_own_confidence(trace):
    film = Film(trace)
    for step, solution in enumerate(trace.solutions):
        film.frame(step)
        assert film.confidence.get_text() == solution_sheet(solution).headline != ""


def test_solutions_side_by_side_do_not_overlap():
    episodes = [turned((3, 3), (3, 4)), turned(*[(30, 30)] * 4), turned(*[(4, 2)] * 9)]
    axes = viz.plot_solutions([answered(episode, confidence=(0.5,)) for episode in episodes])
    boxes = [ax.get_tightbbox() for ax in axes]
    page = axes[0].figure.bbox
    assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1]
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in boxes)
    with pytest.raises(AbductionError, match="no solutions"):
        viz.plot_solutions([])


def test_a_reliability_plot_counts_each_answer_once():
    ax = viz.plot_reliability([0, 0.1, 0.8, 0.9, 1, 1], [False, True, True, True, True, False])
    assert np.allclose(ax.lines[1].get_xydata(), [[0.05, 0.5], [0.925, 0.75]])
    assert [text.get_text() for text in ax.texts[:2]] == ["2", "4"]
    for confidence, right in [([], []), ([0.5], [True, False]), ([50], [True]), ([0.5], [None])]:
        with pytest.raises(AbductionError):
            viz.plot_reliability(confidence, right)


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_a_film_holds_predictions_that_change_their_size(name, tmp_path):
    model = load(name)
    landmarks = viz.encode_episodes(model, model.task.draw(4))
    episode = {"rows": Episode.of([([1, 2, 3], [1, 2])], [[4, 5]]), "grids": turned((2, 3), (3, 2))}[name]
    trace = viz.trace_search(model, episode, landmarks, steps=2, stop_early=False)
    sizes = {"rows": [(1,), (96,), (2,)], "grids": [(1, 1), (30, 30), (2, 9)]}[name]
    guesses = [Pair(np.full(size, 3)).input for size in sizes]
    solutions = [replace(each, predictions=(guess,)) for each, guess in zip(trace.solutions, guesses, strict=True)]
    trace = replace(trace, solutions=tuple(solutions))
    film = Film(trace)
    panel = film.panels[0]
    for step, size in enumerate(sizes):
        cells = panel.ruling.place(panel.sheets[step])
        assert all(cell.left < panel.ruling.width and cell.middle < panel.ruling.height for cell in cells)
        assert sum(placed.cell.text == "3" for placed in cells) >= np.prod(size)
    viz.save_gif(trace, tmp_path / "search.gif", dpi=30)
    with Image.open(tmp_path / "search.gif") as gif:
        assert gif.n_frames == 3


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_random_programs_are_mapped_by_single_steps(name):
    model = load(name)
    rules = recurring_rules(viz.Latents(torch.empty(0), tuple(each.id for each in draw_landmarks(model.task, 60))))
    assert len(rules) > 12 and not re.search("[>(]", "".join(rules))
    episodes = model.task.draw(5, "test")
    assert len(set(map(model.task.canvas_for, episodes))) > 1
    alone = torch.cat([viz.encode_episodes(model, [episode]).vectors for episode in episodes])
    assert torch.allclose(viz.encode_episodes(model, episodes).vectors, alone, atol=1e-4)
