"""How much the first 1 to 14 examples of a grammar's test episodes give away. No model is involved."""

from dataclasses import replace
from random import Random
from statistics import fmean

from harness import Results, record, results_folder

from abduction_tx.episodes import Episode
from abduction_tx.tasks.grammar.rules import Grammar, draw_episode, draw_grammar
from abduction_tx.tasks.registry import get_task


def words_shown(episode: Episode) -> float:
    "The share of queries whose words all occur in the examples."
    shown = {word for example in episode.examples for word in example.input}
    return fmean(shown.issuperset(query.input) for query in episode.queries)


def pairing_right(grammar: Grammar, episode: Episode) -> bool:
    "Does every primitive in the examples share its number with its true colour?"
    batch = get_task("grammar").encode(episode)
    word_numbers: dict[object, int] = {}
    colour_numbers: dict[object, int] = {}
    for index, example in enumerate(episode.examples):  # the rows of numbers are padded, so they are longer
        word_numbers.update(zip(example.input, batch.inputs[0, index].tolist(), strict=False))
        colour_numbers.update(zip(example.output or (), batch.outputs[0, index].tolist(), strict=False))
    shown = [word for word in grammar.primitives if word in word_numbers]
    return all(word_numbers[word] == colour_numbers[grammar.primitives[word]] for word in shown)


def draw(count: int, seed: int) -> tuple[list[Grammar], list[Episode]]:
    "The episodes that `evaluate` draws, and the grammars behind them."
    random = Random(seed)
    grammars, episodes = [], []
    for _ in range(count):
        grammars.append(draw_grammar("test", random))
        episodes.append(draw_episode(grammars[-1], random))
    return grammars, episodes


def measure(count: int) -> Results:
    grammars, episodes = draw(count, seed=0)
    results: dict[str, list[float]] = {"words_shown": [], "pairing_right": []}
    for examples in range(1, 15):
        shortened = [replace(episode, examples=episode.examples[:examples]) for episode in episodes]
        results["words_shown"].append(round(fmean(map(words_shown, shortened)), 4))
        results["pairing_right"].append(round(fmean(map(pairing_right, grammars, shortened)), 4))
    return results


if __name__ == "__main__":
    record(results_folder(__doc__) / "grammar/coverage.json", measure(200), 200, examples=[1, 14])
