"""Write the grammar records that `abduction-tx evaluate` cannot.

python results/grammar/measure.py coverage         what the first 1 to 14 examples show, without a model
python results/grammar/measure.py NAME PATH        the shipped model on a file or folder of episodes with answers
"""

import argparse
import time
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from statistics import mean

import abduction_tx
from abduction_tx.io.files import read_episodes
from abduction_tx.records import write_record
from abduction_tx.tasks.grammar import Grammars
from abduction_tx.tasks.grammar_rules import draw_episode, draw_grammar
from abduction_tx.training.evaluation import score

FOLDER, EPISODES, SEED = Path(__file__).parent, 200, 0
COMMAND = "python results/grammar/measure.py"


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
    write_record(
        FOLDER / "coverage.json", results, command=f"{COMMAND} coverage", seed=SEED, sample_size=EPISODES, budget=budget
    )


def files(name, path):
    model, episodes, start = abduction_tx.load("grammar"), read_episodes(path), time.process_time()
    evaluation = score([model.solve(replace(episode, id=name)) for episode in episodes])
    budget = {
        "search": asdict(model.search_config()),
        "core_seconds": round(time.process_time() - start, 2),
        "training": {key: model.info[key] for key in ("command", "cost")},
    }
    command, size = f"{COMMAND} {name} {path.name}", len(episodes)
    write_record(FOLDER / f"{name}.json", asdict(evaluation), command=command, seed=0, sample_size=size, budget=budget)
    print(evaluation)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name")
    parser.add_argument("path", nargs="?", type=Path)
    arguments = parser.parse_args()
    if (arguments.name == "coverage") != (arguments.path is None):
        parser.error("give either coverage, or a name and a path")
    files(arguments.name, arguments.path) if arguments.path else coverage()
