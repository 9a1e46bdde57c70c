"""Every display shows the same cells and sentences, and a user's words stay text."""

import re
import runpy
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
from made_up import made_up_solution
from matplotlib.colors import to_hex

from abduction_tx import AbductionError, Episode, Pair, load, viz
from abduction_tx.latents import Latents, constituent_recall, draw_landmarks, embed, neighbour_accuracy
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.viz import diagrams
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.html import episode_html, solution_html
from abduction_tx.viz.maps import recurring_rules
from abduction_tx.viz.sheets import episode_sheet, percent, solution_sheet
from abduction_tx.viz.terminal import solution_text

ODD_WORDS = ['"><script>alert(1)</script>', r"$\nosuchcommand$", "[bold]:smile:[/x]", "\x1b[2J\x9b\x07", "a\u202eb\nc"]
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]+m")


@pytest.fixture(autouse=True)
def no_figures_left():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def answered(episode, predictions=None, **fields):
    return made_up_solution(episode, predictions or tuple(query.output for query in episode.queries), **fields)


def marked(solution):
    "The label, row and place of each wrong cell."
    pictures = [picture for pair in solution_sheet(solution).pairs for picture in pair]
    rows = [(picture.label, number, row) for picture in pictures for number, row in enumerate(picture.rows)]
    return [(label, number, place) for label, number, row in rows for place, cell in enumerate(row) if cell.wrong]


def in_every_display(solution):
    ax = viz.plot_solution(solution)
    figure = " ".join([ax.get_title(), *(text.get_text() for text in ax.texts), ax.get_xlabel().replace("\n", " ")])
    return [solution_text(solution), solution_html(solution), figure]


def turned(*sizes):
    "Grids of these sizes, each with its transpose. The last is the query."
    grids = [np.random.default_rng(0).integers(0, 10, size) for size in sizes]
    *examples, query = (Pair(grid, grid.T) for grid in grids)
    return Episode(tuple(examples), (query,))


@pytest.mark.parametrize("word", ODD_WORDS)
def test_a_users_words_stay_text(word):
    episode = Episode((Pair([word], [word]),), (Pair([word], ["RED"]),), word)
    solution = answered(episode, ((word,),), chain=(word,), intermediates=(((word,),),), warnings=(word,))
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add((tag, *dict(attributes)))
    parser.feed(episode_html(episode) + solution_html(solution))
    assert tags == {("div", "style")}
    for text in (solution_text(solution), COLOUR_CODE.sub("", solution_text(solution, colour=True))):
        assert text.replace("\n", "").isprintable()
        assert text.count(word) == 9 or not word.isprintable()
    for ax in (viz.plot_solution(solution), viz.plot_rows([[word]], [word])):
        ax.figure.canvas.draw()  # raises if the word is read as mathematics


@pytest.mark.parametrize(
    ("given", "truth", "predicted", "marks"),
    [
        ((1, 0, 0), (0, 1, 0), (0, 1, 0), []),
        ((1, 0, 0), (0, 1, 0), (1, 1, 0), [(0, 0)]),
        (((0,) * 4,) * 2, ((1, 2, 3, 4),), ((1, 2, 0, 4),), [(0, 2)]),
        (("dax",), ("A", "A"), ("A",), [(0, 1)]),
        (("dax",), ("A",), ("A", "B"), [(0, 1)]),
        (("dax",), ("A",), (), [(0, 0)]),
        (((0,),) * 3, ((1, 2), (3, 4)), ((1, 2), (3, 0)), [(1, 1)]),
        (((0,),) * 3, ((1, 2), (3, 4)), ((1, 2),), [(1, 0), (1, 1)]),
        (((0,),) * 3, ((1,), (3,)), ((1, 0), (3, 0), (5, 0)), [(0, 1), (1, 1), (2, 0), (2, 1)]),
    ],
)
def test_exactly_the_wrong_cells_are_marked(given, truth, predicted, marks):
    solution = answered(Episode((Pair(given, truth),), (Pair(given, truth),)), (predicted,))
    assert marked(solution) == [("prediction", *place) for place in marks]
    assert solution_text(solution).count("^") == len(marks)


def test_a_caret_stands_under_its_cell():
    lines = solution_text(answered(Episode((), (Pair([1, 0, 0], [0, 1, 0]),)), ((0, 1, 7),))).splitlines()
    assert lines[2].index("7") == lines[3].index("^")


TWO_QUERIES = Episode.of([([1, 0, 0], [0, 0, 1])], [[1, 0, 0], [2, 0, 0]])


def test_a_chain_is_shown_for_the_queries_that_it_answered():
    chain = {"chain": ("left", "right"), "intermediates": ((), ((0, 2, 0),))}
    solution = answered(TWO_QUERIES, ((0, 0, 1), (0, 0, 2)), **chain)
    for text in in_every_display(solution):
        assert "Hypothesis for query 2: left, then right." in text
        assert text.count("after left") == 1 and text.index("query 2") < text.index("after left")
    assert "after left   020" in solution_text(solution)


@pytest.mark.parametrize(
    ("from_example", "taken", "guessed"),
    [
        ((False, False), [], ["prediction"]),
        ((True, False), ["answer for query 1"], ["prediction for query 2"]),
        ((True, True), ["answer"], []),
    ],
)
def test_an_answer_from_an_example_says_so_and_is_never_a_guess(from_example, taken, guessed):
    failure = {"explains_examples": False, "example_predictions": ((0, 1, 1),)}
    solution = answered(TWO_QUERIES, ((0, 0, 1), (0, 0, 2)), from_example=from_example, **failure)
    for text in in_every_display(solution):
        assert re.findall(r"The ([\w ]+) is taken from an example", text) == taken
        assert re.findall(r"so the ([\w ]+) is a guess", text) == guessed
    assert marked(solution) == [("model", 0, 1)]


@pytest.mark.parametrize("items", [[(1, 0), (0, 1), (1, 1)], [("dax",), ("RED",), ("BLUE",)]])
def test_confidence_comes_first_and_attempts_and_warnings_are_shown(items):
    given, truth, other = items
    episode = Episode((Pair(given, truth),), (Pair(given, truth),))
    solution = answered(episode, (other,), confidence=(0.42,), attempts=((other, truth),), warnings=("a typo",))
    for text in in_every_display(solution):
        assert text.index("Confidence: 42%") < text.index("attempt 2") < text.index("explains every example")
        assert "but attempt 2 is right" in text and "Warning: a typo" in text
    assert "attempt" not in solution_text(replace(solution, attempts=((other,),)))


@pytest.mark.parametrize("pair", [Pair([], []), Pair([[1, 2], [3, 4]], [[12, -1]]), Pair([0.5, None], [True, 300])])
def test_episodes_that_no_model_takes_can_still_be_drawn(pair):
    episode = Episode((pair,), (Pair(pair.input),))
    viz.plot_episode(episode).figure.canvas.draw()
    assert "example 1" in episode_html(episode) and "?" in episode_html(episode)


def test_outputs_are_circles_only_if_they_name_colours():
    (pair,) = episode_sheet(Episode.of([(["red"], ["RED", "JUMP"])], [])).pairs
    assert [cell.shape for picture in pair for cell in picture.rows[0]] == ["word", "circle", "word"]


def test_two_rows_that_give_one_are_not_always_a_ravens_matrix():
    assert episode_sheet(Episode.of([([[9] * 7] * 2, [[9] * 7])], [[[8] * 7] * 2])).kind == "grids"


def test_what_objects_draw_themselves_with_imports_neither_them_nor_a_large_library():
    script = "import sys, abduction_tx.viz.html; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert not {"matplotlib", "torch", "rich", "ipywidgets", "abduction_tx.episodes"} & set(loaded)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.delitem(sys.modules, "abduction_tx.viz.explorer", raising=False)
    with pytest.raises(AbductionError, match=r"ipywidgets.*\[lab\]"):
        viz.Explorer()


@pytest.mark.parametrize("columns", [32, 80, 200])
@pytest.mark.parametrize("colour", [False, True])
def test_a_terminal_gets_every_cell_within_its_width(columns, colour, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    rows = Episode((Pair([7] * 96, [7] * 5),), (Pair([7] * 3, [7] * 70),))
    for episode in (turned((30, 30), (1, 12), (25, 4)), turned(*[(5, 5)] * 6), rows):
        text = solution_text(answered(episode), colour)
        assert bool(COLOUR_CODE.search(text)) == colour
        _, *drawing, _, _ = COLOUR_CODE.sub("", text).splitlines()
        assert max(map(len, drawing)) <= columns
        items = [item for pair in episode.examples + episode.queries for item in (pair.input, pair.output)]
        assert "".join(drawing).count("7") == sum(np.equal(item, 7).sum() for item in items)


def test_the_confidence_is_repeated_when_it_would_scroll_away(monkeypatch):
    monkeypatch.setenv("LINES", "24")
    for side, times in [(3, 1), (30, 2)]:
        solution = answered(turned((side, side), (side, side)), confidence=(0.5,))
        assert solution_text(solution).count("Confidence: 50%") == times


def test_a_notebook_and_a_figure_show_a_grids_own_colours():
    grid = np.random.default_rng(0).integers(0, 10, (6, 9))
    wanted = [ARC_COLOURS[cell] for cell in grid.flat]
    assert re.findall("background-color:(#......)", episode_html(Episode.of([], [grid])))[:-1] == wanted
    ax = viz.plot_rows([grid])
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1] / 255
    middles = ax.transData.transform([(column + 0.5, row + 1.5) for row, column in np.ndindex(grid.shape)])
    assert [to_hex(pixels[y, x]).upper() for x, y in middles.astype(int)] == wanted


def test_a_mixture_has_a_bar_for_each_weight():
    mixture = Mixture(torch.zeros(3, 8), torch.tensor([0.5, 0.25, 0.25]).log())
    assert re.findall(r"height:(\d+)px", mixture._repr_html_()) == ["48", "24", "24"]


def test_solutions_side_by_side_do_not_overlap():
    episodes = [turned((3, 3), (3, 4)), turned(*[(30, 30)] * 4), turned(*[(4, 2)] * 9)]
    axes = viz.plot_solutions(list(map(answered, episodes)))
    axes[0].figure.canvas.draw()
    boxes = [ax.get_tightbbox() for ax in axes]
    page = axes[0].figure.bbox
    assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1]
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in boxes)
    with pytest.raises(AbductionError, match="no solutions"):
        viz.plot_solutions([])


def test_curves_are_drawn_from_the_entries_that_have_them():
    old = {"loss": 2.0, "cross_entropy": 1.0, "dirichlet_kl": 0.5, "gaussian_kl": 0.5, "accuracy": 0.1}
    history = [old | {"step": 10}, old | {"step": 20, "live": 0.7}]
    assert len(viz.plot_metrics(history[:1])[2].lines) == 1
    assert viz.plot_metrics(history)[2].lines[1].get_xydata().tolist() == [[20, 0.7]]


def test_a_reliability_plot_counts_each_answer_once():
    ax = viz.plot_reliability([0, 0.1, 0.8, 0.9, 1, 1], [False, True, True, True, True, False])
    assert np.allclose(ax.lines[1].get_xydata(), [[0.05, 0.5], [0.925, 0.75]])
    assert [text.get_text() for text in ax.texts[:2]] == ["2", "4"]
    for confidence, right in [([], []), ([0.5], [True, False]), ([50], [True]), ([0.5], [None])]:
        with pytest.raises(AbductionError):
            viz.plot_reliability(confidence, right)


def test_a_reliability_plot_has_wilsons_intervals():
    ((low, high),) = viz.plot_reliability([0.5] * 100, [True, False] * 50).collections[0].get_segments()
    assert np.allclose([low[1], high[1]], [0.4038, 0.5962], atol=1e-4)  # the textbook's


def test_a_confidence_is_never_rounded_to_certainty():
    assert [percent(chance) for chance in (0.001, 0.5, 0.998)] == ["under 1%", "50%", "over 99%"]


def test_every_listed_name_can_be_imported():
    assert [getattr(viz, name).__name__ for name in dir(viz)] == viz.__all__


def test_an_explorer_redraws_when_a_control_moves():
    from ipywidgets import IntSlider

    explorer = viz.Explorer(lambda colour: viz.plot_rows([[colour]]).figure, {"colour": IntSlider(1, max=9)})
    before = bytes(explorer.picture.value)
    explorer.controls["colour"].value = 3
    assert bytes(explorer.picture.value) != before and not plt.get_fignums()


def test_the_measures_fall_to_chance_on_noise():
    vectors = torch.randn(3000, 16, generator=torch.Generator().manual_seed(0))
    seen = Latents(vectors[:2000], tuple("abcdefghij") * 200)
    rules = tuple(">".join(np.random.default_rng(seed).choice(list("abcdefghij"), 2, False)) for seed in range(1000))
    for score, chance in (
        neighbour_accuracy(seen),
        constituent_recall(seen, Latents(vectors[2000:], rules)),
    ):
        assert score == pytest.approx(chance, abs=0.03)


def test_a_collapsed_space_still_has_a_map():
    (flat,) = embed(Latents(torch.ones(10, 4), ("a", "b") * 5))
    assert flat.points.isfinite().all()
    viz.plot_map(flat).figure.canvas.draw()


def test_names_on_a_map_hide_no_other_name_and_stay_text():
    rules = [r"$\nosuchcommand$", *(f"rule number {number}" for number in range(20))]
    generator = torch.Generator().manual_seed(0)
    points = torch.rand(len(rules), 2, generator=generator).repeat(12, 1)
    points += 0.006 * torch.randn(points.shape, generator=generator)
    ax = viz.plot_map(Latents(points, tuple(rules) * 12, points))
    ax.figure.canvas.draw()
    names = [text for text in ax.texts if text.get_text()]
    boxes = [plt.Text.get_window_extent(name) for name in names]
    assert sorted(name.get_text() for name in names) == sorted(rules)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_random_programs_are_mapped_by_single_steps(name):
    model = load(name)
    rules = recurring_rules(Latents(torch.empty(0), tuple(each.id for each in draw_landmarks(model.task, 60))))
    assert len(rules) > 12 and not re.search("[>(]", "".join(rules))
    episodes = model.task.draw(5, "test")
    assert len({model.task.encode(episode).inputs.shape[-1] for episode in episodes}) > 1
    alone = torch.cat([viz.encode_episodes(model, [episode]).vectors for episode in episodes])
    assert torch.allclose(viz.encode_episodes(model, episodes).vectors, alone, atol=1e-4)


@pytest.mark.parametrize("name", ["draw_architecture", "draw_search_loop", "draw_readout", "draw_tpr_head"])
def test_a_diagram_is_what_its_script_draws(name):
    script = runpy.run_path(str(Path(__file__).parent.parent / "docs/make_diagrams.py"))
    figures = [draw().figure for draw in (script[name], getattr(diagrams, name))]
    for figure in figures:
        figure.canvas.draw()
    fresh, shipped = (np.asarray(figure.canvas.buffer_rgba(), float) for figure in figures)
    assert np.abs(fresh - shipped).mean() < 2  # of 255; lettering varies a little with Matplotlib's version
