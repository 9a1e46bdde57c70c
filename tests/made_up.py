"""Solutions that no model made, for the tests of what marks or shows them."""

from dataclasses import replace

from abduction_tx import Solution


def made_up_solution(episode, predictions, **fields):
    solution = Solution(
        episode,
        predictions,
        confidence=(0.75,) * len(predictions),
        attempts=tuple((prediction,) for prediction in predictions),
        from_example=(False,) * len(predictions),
        intermediates=((),) * len(predictions),
        chain=(),
        explains_examples=True,
        example_predictions=tuple(example.output for example in episode.examples),
        warnings=(),
        search="none",
        steps=0,
        hypothesis=None,
        signs=(),
    )
    return replace(solution, **fields)
