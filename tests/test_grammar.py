"""The meta-grammar, its splits, the numbering of words and colours, and the shipped grammar model."""

from collections import Counter
from dataclasses import replace
from itertools import permutations
from random import Random

import numpy as np
import pytest
import torch
from shared_data import data_path

import abduction_tx
from abduction_tx import AbductionError, Episode, Pair
from abduction_tx.io.files import read_episodes
from abduction_tx.records import read_record
from abduction_tx.tasks.base import PAD
from abduction_tx.tasks.grammar.rules import Rule, draw_episode, draw_grammar, draw_pairs, parse_grammar, split_of
from abduction_tx.tasks.grammar.task import Grammars
from abduction_tx.tasks.grammar.tokens import END, UNSEEN
from abduction_tx.training.recipes import make_recipe

TASK = Grammars()
FIGURE_8 = ["u1 fep -> [u1] [u1] [u1]", "u1 blicket u2 -> [u1] [u2] [u1]", "x1 kiki x2 -> [x2] [x1]"]
JOIN = "u1 x1 -> [u1] [x1]"


@pytest.fixture(scope="module")
def model():
    return abduction_tx.load("grammar")


def grammar_of(*rules):
    return parse_grammar("\n".join(["dax -> R", "wif -> G", "lug -> B", "zup -> Y", *rules]))


def episode_of(examples, *queries):
    return Episode.of([(x.split(), y.split()) for x, y in examples.items()], [query.split() for query in queries])


def renamed(episode, rename):
    def pairs(group):
        return tuple(Pair([*map(rename, pair.input)], [*map(rename, pair.output)]) for pair in group)

    return Episode(pairs(episode.examples), pairs(episode.queries))


WORKED = """\
*SUPPORT*
IN: tufa OUT: PINK
IN: kiki tufa fep OUT: BLUE PINK RED
IN: kiki lug OUT: BLUE BLUE
IN: kiki fep lug OUT: BLUE RED BLUE RED
IN: fep dax kiki OUT: BLUE RED BLUE
IN: tufa zup fep OUT: RED PINK PINK

*QUERY*
IN: fep dax kiki tufa OUT: BLUE PINK RED BLUE PINK
IN: tufa fep dax kiki OUT: PINK BLUE RED BLUE
IN: kiki tufa zup fep OUT: RED BLUE PINK BLUE PINK
IN: kiki zup fep zup tufa OUT: PINK RED BLUE BLUE RED BLUE BLUE
IN: tufa zup fep lug OUT: RED PINK PINK RED PINK PINK
IN: kiki lug zup gazzer OUT: GREEN BLUE BLUE BLUE BLUE

*GRAMMAR*
tufa -> PINK
kiki -> BLUE
fep -> RED
gazzer -> GREEN
x1 lug -> [x1] [x1]
u1 dax x1 -> [x1] [u1] [x1]
x1 zup u1 -> [u1] [x1] [x1]
u1 x1 -> [u1] [x1]
"""


def test_the_interpreter_reproduces_a_worked_file(tmp_path):
    path = tmp_path / "worked.txt"
    path.write_text(WORKED)
    (episode,) = read_episodes(path)
    grammar = parse_grammar(WORKED.partition("*GRAMMAR*")[2])
    assert (len(episode.examples), len(episode.queries)) == (6, 6)
    for pair in episode.examples + episode.queries:
        assert grammar.interpret(pair.input) == pair.output, pair.input


def test_the_interpreter_reproduces_the_reference_files():
    paths = [*sorted(data_path("grammar").glob("*.txt")), data_path("mini_scan.txt")]
    assert len(paths) > 1
    for path in paths:
        grammar, (episode,) = parse_grammar(path.read_text().partition("*GRAMMAR*")[2]), read_episodes(path)
        assert all(grammar.interpret(pair.input) == pair.output for pair in episode.examples + episode.queries), path
    assert split_of(grammar.rules) == "mini-scan"


@pytest.mark.parametrize(
    ("rules", "sentence", "meaning"),
    [
        (FIGURE_8, "dax kiki wif kiki lug", "BGR"),
        (FIGURE_8, "dax wif fep", "RGGG"),
        (["x1 kiki x2 -> [x1] [x2] [x2]"], "dax kiki wif kiki lug", "RGGBB"),  # the left x is greedy
        (["x1 fep -> [x1] [x1]", FIGURE_8[2]], "dax kiki lug fep", "BRBR"),
        ([FIGURE_8[2], "x1 fep -> [x1] [x1]"], "dax kiki lug fep", "BBR"),
    ],
)
def test_the_first_rule_that_matches_applies(rules, sentence, meaning):
    assert grammar_of(*rules, JOIN).interpret(sentence.split()) == tuple(meaning)


@pytest.mark.parametrize("sentence", ["", "fep", "dax kiki", "dax fep fep", "dax tufa"])
def test_a_sentence_without_a_meaning_is_refused(sentence):
    with pytest.raises(AbductionError, match="cannot interpret"):
        grammar_of(*FIGURE_8, JOIN).interpret(sentence.split())


@pytest.mark.parametrize(
    "rule", ["fep", "u1 fep ->", "u1 fep -> [u2]", "u1 fep -> u1", "x1 -> [x1]", "dax -> G", "u1 dax -> [u1]"]
)
def test_a_malformed_rule_is_refused(rule):
    with pytest.raises(AbductionError, match="cannot read the rule"):
        grammar_of(rule)


@pytest.mark.parametrize("text", ["", "dax -> RED"])
def test_a_grammar_too_small_for_an_episode_is_refused(text):
    with pytest.raises(AbductionError, match="this grammar"):
        draw_episode(parse_grammar(text), Random(0))


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_a_grammar_stays_in_its_split_under_any_names_and_order(split):
    random = Random(0)
    for _ in range(20):
        grammar = draw_grammar(split, random)
        copy = parse_grammar(repr(grammar))
        assert (copy.primitives, copy.rules) == (grammar.primitives, grammar.rules)
        for rules in permutations(grammar.rules[:3]):
            others = [Rule((r.left[0], word, *r.left[2:]), r.right) for r, word in zip(rules, "abc", strict=True)]
            assert split_of(others) == split


def test_mini_scan_is_in_no_split():
    for rules in permutations(FIGURE_8):
        assert split_of(grammar_of(*(rule.replace("kiki", "tufa") for rule in rules), JOIN).rules) == "mini-scan"
    with pytest.raises(AbductionError):
        draw_grammar("mini-scan", Random(0))


@pytest.mark.parametrize("functions", range(4))
def test_a_grammar_of_another_size_gives_whole_episodes(functions):
    random = Random(0)
    for _ in range(20):
        grammar = draw_grammar("train", random, functions)
        assert len(set(grammar.primitives.values())) == 4 and len(grammar.rules) == functions + 1
        assert split_of(grammar.rules) == "train"
        pairs = draw_pairs(grammar, random)
        assert len(pairs) == 24 and all(grammar.interpret(words) == tuple(colours) for words, colours in pairs)


@pytest.mark.parametrize(
    ("split", "sizes", "message"),
    [
        ("test", {"functions": 2}, "all for training"),
        ("validation", {"functions": 0}, "all for training"),
        ("train", {"functions": 4}, "0 to 3 functions"),
    ],
)
def test_a_size_that_a_split_lacks_is_refused(split, sizes, message):
    with pytest.raises(AbductionError, match=message):
        draw_grammar(split, Random(0), **sizes)


def test_functions_follow_the_meta_grammar():
    random = Random(0)
    rules = [rule for _ in range(1500) for rule in draw_grammar("train", random).rules[:3]]
    assert all(set(rule.right) == set(rule.variables) and 2 <= len(rule.right) <= 8 for rule in rules)
    kinds = Counter("".join(variable[0] for variable in rule.variables) for rule in rules)
    shares = {kind: count / len(rules) for kind, count in kinds.items()}
    assert shares == pytest.approx({"u": 0.25, "x": 0.25} | dict.fromkeys(["uu", "ux", "xu", "xx"], 0.125), abs=0.03)
    assert np.mean([len(rule.right) == 2 for rule in rules]) == pytest.approx(0.6, abs=0.03)


def test_episodes_are_distinct_short_pairs_and_fewer_examples_are_a_prefix():
    for full, few in zip(TASK.draw(20, "test"), TASK.draw(20, "test-5"), strict=True):
        pairs = full.examples + full.queries
        assert (len(full.examples), len({pair.input for pair in pairs})) == (14, 24)
        assert all(1 <= len(side) <= 8 for pair in pairs for side in (pair.input, pair.output))
        assert few == replace(full, examples=full.examples[:5])


@pytest.mark.parametrize("split", ["test-0", "test-15", "test-mixed", "mini-scan", ""])
def test_an_unknown_split_is_refused(split):
    with pytest.raises(AbductionError, match="test-1 to test-14"):
        TASK.draw(1, split)


def test_training_and_solving_number_an_episode_alike():
    batch = TASK.sample(20, "train", np.random.default_rng(0))
    for index, episode in enumerate(TASK.episodes(batch)):
        again = TASK.encode(episode)
        assert torch.equal(again.inputs[0], batch.inputs[index])
        assert torch.equal(again.outputs[0, :14], batch.outputs[index, :14])
        assert (TASK.encode(episode.canonical()).outputs[0, 14:] == PAD).all()


def test_the_papers_split_does_not_pair_words_with_colours():
    def share_paired(split):
        batch = TASK.sample(60, split, np.random.default_rng(0))
        return (batch.inputs[..., 0] == batch.outputs[..., 0])[batch.inputs[..., 1] == PAD].float().mean()

    assert share_paired("train") > 0.95 and share_paired("train-unpaired") < 0.25


def test_queries_do_not_affect_the_numbering():
    examples = {"a": "R", "b f": "G G"}
    one, other = (TASK.encode(episode_of(examples, *queries)) for queries in (["c f"], ["d d a", "c f"]))
    assert torch.equal(one.inputs[0], other.inputs[0, [0, 1, 3]]) and one.inputs[0, -1, 0] == UNSEEN
    assert one.outputs[0, 1, 2:4].tolist() == [END, PAD]


@pytest.mark.parametrize(
    ("episode", "limit"),
    [
        (episode_of({"a b c d e": "A B C D E"}, "f g h i j"), "10 different words.*at most 9"),
        (episode_of({"a b c d e f g": "A B C D E F G"}, "a"), "7 different colours.*at most 6"),
        (episode_of({"a b c d e": "A"}, "a"), "at most 3 function words"),
        (episode_of({"a": "A"}, "a " * 9), "query 1: 9 words.*1 to 8"),
        (episode_of({"a": "A", "b": "A " * 9}, "a"), "example 2: 9 colours.*1 to 8"),
        (episode_of({"a": ""}, "a"), "0 colours"),
        (Episode.of([(["a"], ["A"])] * 15, [["a"]]), "1 to 14"),
        (Episode.of([([1], [1])], [[1]]), "solves sentences"),
    ],
)
def test_a_limit_is_named(model, episode, limit):
    with pytest.raises(AbductionError, match=limit):
        model.solve(episode)


def test_any_number_of_examples_works(model):
    episodes = [TASK.draw(1, f"validation-{count}")[0] for count in range(1, 15)]
    for solution in model.solve_many(episodes, steps=2):
        named = {colour for pair in solution.episode.examples for colour in pair.output}
        assert all(answer and set(answer) <= named | {"?"} for answer in solution.predictions)


def test_six_colours_and_nine_words_work(model):
    examples = {word: word.upper() for word in "abcdef"} | {
        "a 2": "A A",
        "b 3": "B B B",
        "c ~ d": "D C",
        "b ~ a": "A B",
    }
    solution = model.solve(episode_of(examples, "f 2", "e 3", "e ~ f"))
    assert ["".join(answer) for answer in solution.predictions] == ["FF", "EEE", "FE"]


def test_names_do_not_matter(model):
    for episode in TASK.draw(3, "validation"):
        plain = model.solve(episode, "none").predictions
        other = model.solve(renamed(episode, lambda name: name[::-1] + "é"), "none").predictions
        assert other == tuple(tuple(colour[::-1] + "é" for colour in answer) for answer in plain)


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_a_preset_trains_and_solves(preset, tmp_path):
    trained = abduction_tx.train("grammar", tmp_path, preset, steps=2, batch_size=2, progress=False)
    assert len(trained.solve(TASK.draw(1, "test-3")[0], steps=1).predictions) == 10


def record(name):
    return read_record(f"grammar/{name}")


def test_the_records_describe_the_shipped_model(model):
    cost, solver = model.info["cost"], model.solver()
    search = solver.search
    assert model.info["recipe"] == make_recipe(TASK, "cpu").flat()
    for name in ["test", "lake-baroni", "mini-scan", *(f"test-{count}" for count in range(1, 15))]:
        assert record(name)["budget"]["training"]["cost"] == cost
        recorded = record(name)["budget"]["search"]
        assert recorded["method"] == solver.name
        assert type(search)(**{field: recorded[field] for field in recorded.keys() & vars(search)}) == search
    assert {record(f"test-{count}")["sample_size"] for count in range(1, 15)} == {record("coverage")["sample_size"]}


def test_the_shipped_model_still_scores_as_recorded(model):
    fresh = abduction_tx.evaluate(model, "test", 30, "none", seed=1, progress=False)
    assert fresh.accuracy == pytest.approx(record("test-none")["results"]["accuracy"], abs=0.07)
