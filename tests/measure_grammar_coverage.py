"""Record what the first 1 to 14 examples of the test episodes show. No model is involved."""

from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean

from abduction_tx.records import write_record
from abduction_tx.tasks.grammar.rules import draw_episode, draw_grammar
from abduction_tx.tasks.grammar.task import Grammars

FOLDER, EPISODES, SEED = Path(__file__).parent.parent / "results" / "grammar", 200, 0
COMMAND = "python tests/measure_grammar_coverage.py"


def words_shown(episode):
    shown = {word for example in episode.examples for word in example.input}
    return mean(shown.issuperset(query.input) for query in episode.queries)


def pairing_right(grammar, episode):
    "Does every primitive in the examples share its number with its true colour?"
    batch, words, colours = Grammars().encode(episode), {}, {}
    for pair, sentence, meaning in zip(episode.examples, batch.inputs[0], batch.outputs[0], strict=False):
        words.update(zip(pair.input, sentence.tolist(), strict=False))
        colours.update(zip(pair.output, meaning.tolist(), strict=False))
    return all(words[word] == colours[colour] for word, colour in grammar.primitives.items() if word in words)


def coverage():
    random, results = Random(SEED), {"words_shown": [], "pairing_right": []}
    drawn = [(each, draw_episode(each, random)) for each in (draw_grammar("test", random) for _ in range(EPISODES))]
    assert drawn[-1][1].queries == Grammars().draw(EPISODES, "test", SEED)[-1].queries, "not the evaluator's episodes"
    for count in range(1, 15):
        cut = [(grammar, replace(episode, examples=episode.examples[:count])) for grammar, episode in drawn]
        results["words_shown"].append(round(mean(words_shown(episode) for _, episode in cut), 4))
        results["pairing_right"].append(round(mean(pairing_right(*each) for each in cut), 4))
    budget = {"examples": [1, 14]}
    write_record(FOLDER / "coverage.json", results, command=COMMAND, seed=SEED, sample_size=EPISODES, budget=budget)


if __name__ == "__main__":
    coverage()
