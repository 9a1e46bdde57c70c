"""The estimated chance that an answer is wholly right: a logistic regression on a few signs of trouble."""

import math
from typing import Any, NamedTuple

from abduction_tx.errors import AbductionError
from abduction_tx.search.voting import Ranked, Voter


class Signs(NamedTuple):
    "What is known of an answer without knowing the truth."

    odds: float  # the voters' log-odds for it, squashed
    agreement: float  # the share of their weight that proposed it
    explains: float  # 1 if its hypothesis reproduces every example
    held_out_loss: float  # log(0.01 + the loss on held-out examples), in the view that is read best
    held_out_right: float  # the share of them that are right there
    searched: float  # log(1 + gradient steps)
    chained: float  # 1 if it is made of known rules
    always: float = 1.0
    surprise: float = 0.0  # the loss of the surest mistake on a held-out symbol, in the view where that is least


def _surprise(voters: list[Voter]) -> float:
    "A chain can be bent to fit a contradiction, so beside the views it counts only if it predicts every example."
    trusted = [voter for voter in voters if not voter.answer.between or voter.held_out.right == 1]
    return min(voter.held_out.worst for voter in trusted or voters)


def signs_of(answer: Ranked, voters: list[Voter]) -> Signs:
    log_probability = min(answer.log_probability, -1e-6)
    log_odds = log_probability - math.log(-math.expm1(log_probability))
    held_out = min(voter.held_out for voter in voters)
    return Signs(
        odds=math.asinh(log_odds),
        agreement=answer.share,
        explains=float(answer.voter.answer.explains),
        held_out_loss=math.log(0.01 + held_out.loss),
        held_out_right=held_out.right,
        searched=math.log1p(answer.voter.answer.found.steps),
        chained=float(bool(answer.voter.answer.found.names)),
        surprise=_surprise(voters),
    )


Calibration = dict[str, float]  # a weight for each sign, and perhaps a `ceiling`
GUESS = 0.45  # the most for an answer whose hypothesis fails on an example
NO_ANSWER = 0.01  # the most for one that is a placeholder, or may have been cut at a limit
SURPRISING = 2.0  # the true symbol was given less than one chance in seven
_UNCALIBRATED: Calibration = {"odds": 1.0, "explains": 2.0, "held_out_right": 2.0, "always": -4.0}


def calibration_of(info: dict[str, Any]) -> Calibration:
    "The weights in a model's `info`, or rough ones if it has none."
    weights = info.get("calibration", _UNCALIBRATED)
    sound = isinstance(weights, dict) and all(isinstance(w, int | float) and math.isfinite(w) for w in weights.values())
    if not sound:
        raise AbductionError("the model's calibration is damaged; restore model.json from a copy")
    return weights


def confidence(signs: Signs, calibration: Calibration) -> float:
    log_odds = sum(calibration.get(name, 0.0) * sign for name, sign in signs._asdict().items())
    chance = (1 + math.tanh(log_odds / 2)) / 2
    ceiling = calibration.get("ceiling", 1.0) if signs.surprise > SURPRISING else 1.0
    return min(chance, ceiling)
