"""A numbering of words, tokens and a copying readout, designed for grammars.

An *anchor* is a weight on each place of a sentence. A token describes what lies around its anchor.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from abduction_tx.nvib.dirichlet import MASKED
from abduction_tx.tasks.base import PAD, Adapter, Tokens
from abduction_tx.tasks.grammar.rules import LONGEST

PAIRED = 6  # symbols 0 to 5 are colours, and the words paired with them
UNPAIRED = 3  # symbols 6 to 8 are the other words
UNSEEN = 9  # a word or colour that no example shows
END = 10  # the end of an output
Rows = NDArray[np.int64]


class _Occurrences(NamedTuple):
    holds: NDArray[np.bool_]  # [episodes, examples, symbols]: does this example hold this symbol?
    lateness: NDArray[np.float64]  # [episodes, symbols]: how late in a row it comes. It is below 1, and breaks ties
    rarity: NDArray[np.float64]  # [episodes, symbols]: least for the symbol that most examples hold


def _occurrences(rows: Rows, symbols: int) -> _Occurrences:
    found = rows[..., None] == np.arange(symbols)  # [episodes, examples, places, symbols]
    counts = found.sum(1)  # [episodes, places, symbols]
    earliest_place = (counts > 0).argmax(1)
    mean_place = np.arange(LONGEST) @ counts / (LONGEST * counts.sum(1) + 1)  # as a share of the row
    lateness = (earliest_place + mean_place) / LONGEST
    holds = found.any(2)
    return _Occurrences(holds, lateness, rarity=lateness - holds.sum(1))


def number_symbols(sentences: Rows, meanings: Rows) -> tuple[Rows, Rows]:
    """New numbers for words [episodes, 9] and colours [episodes, 6], from examples [episodes, examples, places].

    Colours go from commonest to rarest. Each shares its number with the free word that occurs in most nearly the same
    examples. The other words follow, from commonest to rarest.
    """
    words = _occurrences(sentences, PAIRED + UNPAIRED)
    colours = _occurrences(meanings, PAIRED)
    word_numbers = np.full(words.rarity.shape, UNSEEN)
    colour_numbers = np.full(colours.rarity.shape, UNSEEN)
    free = words.holds.sum(1) > 0  # [episodes, words]: shown, and not yet paired
    episode = np.arange(len(sentences))
    commonest_first = colours.rarity.argsort(kind="stable")

    for number in range(PAIRED):
        colour = commonest_first[:, number]  # each episode's own
        has_colour = colours.holds[episode, :, colour]  # [episodes, examples]
        shown = has_colour.any(1)
        colour_numbers[shown, colour[shown]] = number

        disagreements = (words.holds != has_colour[..., None]).sum(1)  # [episodes, words]
        word = np.where(free, disagreements + words.lateness, np.inf).argmin(1)
        paired = shown & free.any(1)
        word_numbers[paired, word[paired]] = number
        free[paired, word[paired]] = False

    order = np.where(free, words.rarity, np.inf).argsort(kind="stable")
    rank = order.argsort()  # of each free word among the free words
    return np.where(free, PAIRED + rank, word_numbers), colour_numbers


_KINDS = UNPAIRED + 2


def _kinds(inputs: Tensor) -> Tensor:
    "Is each word paired, one of the three others, or unseen? [rows, places, kinds], all zero at padding."
    kind = (inputs - PAIRED + 1).clamp(min=0)  # 0 for every paired word, then 1 to 4
    kind = kind.masked_fill(inputs == PAD, -1)
    return (kind[..., None] == torch.arange(_KINDS, device=inputs.device)).float()


def _matches(inputs: Tensor, outputs: Tensor) -> Tensor:
    "Does a word have the same number as a circle? [rows, word's place, circle's place]"
    word = inputs[:, :, None]
    circle = outputs[:, None, :]
    return ((word == circle) & (word != PAD)).float()


def _shares(matches: Tensor, dim: int) -> Tensor:
    "A circle that matches several words is shared equally among them, along the words' `dim`."
    return matches / matches.sum(dim, keepdim=True).clamp(min=1)


def _earlier(features: Tensor, back: int) -> Tensor:
    "Give each circle the `features` [rows, circles, size] of the one `back` places before it, or zeros."
    return F.pad(features, (0, 0, back, -back))


def _around(anchors: Tensor, reach: int) -> Tensor:
    "`anchors` [rows, tokens, places], moved by up to `reach` either way: [rows, tokens, offsets, places]."
    return F.pad(anchors, (reach, reach)).unfold(-1, LONGEST, 1)


def _view(anchors: Tensor, features: Tensor, reach: int) -> Tensor:
    "The `features` [rows, places, size] that lie around each token's anchor: [rows, tokens, offsets × size]."
    seen = _around(anchors, reach).flatten(1, 2) @ features  # [rows, tokens × offsets, size]
    return seen.view(*anchors.shape[:2], -1)


def _unpaired(kinds: Tensor) -> Tensor:
    "Where each of the three unpaired words occurs: [rows, 3, places]."
    return kinds[..., 1:-1].mT


def _last(occurs: Tensor) -> Tensor:
    "Keep only each word's last occurrence."
    from_here_on = occurs.flip(-1).cumsum(-1).flip(-1)
    return torch.where(from_here_on == 1, occurs, 0)


def _describe_words(inputs: Tensor) -> Tensor:
    "The sentence as each unpaired word sees it: [rows, 3, features]."
    kinds = _kinds(inputs)
    occurs = _unpaired(kinds)
    anchors = _last(occurs)
    kinds_around = _view(anchors, kinds, LONGEST - 1)
    itself_around = (_around(anchors, LONGEST - 1) * occurs[:, :, None]).sum(-1)
    return torch.cat([kinds_around, itself_around], -1)


def _describe_meaning(inputs: Tensor, outputs: Tensor) -> Tensor:
    "The circles as each unpaired word sees them: [rows, 3, features]."
    anchors = _last(_unpaired(_kinds(inputs)))
    matches = _shares(_matches(inputs, outputs), dim=1)  # [rows, words, circles]
    uses = matches.sum(-1, keepdim=True)  # how many circles each word gives
    matches_around = _view(anchors, torch.cat([matches, uses / 2], -1), 5)

    after = anchors.cumsum(-1)  # 1 from the anchor on
    matches_before = (1 - after) @ matches
    matches_after = after @ matches

    circles = outputs.masked_fill(outputs == END, PAD)
    first, second = torch.triu_indices(LONGEST, LONGEST, 1, device=inputs.device)
    repeats = _matches(circles, circles)[:, first, second]  # which two circles have one colour
    whole = torch.cat([repeats, circles != PAD, outputs == END], -1)
    whole = whole[:, None].expand(-1, UNPAIRED, -1)  # the same for all three words
    return torch.cat([matches_around, matches_before, matches_after, whole], -1)


def _describe_progress(inputs: Tensor, outputs: Tensor) -> Tensor:
    "For each circle to come, the sentence and the words that the circles before it match: [rows, places, features]."
    kinds = _kinds(inputs)
    matches = _matches(inputs, outputs).mT  # [rows, circles, words]
    recent = [_earlier(matches, back) for back in (1, 2, 3)]
    latest = _shares(recent[0], dim=-1)  # the word just copied
    uses = recent[0].cumsum(1) / 2  # how often each word has been matched so far
    kinds_around = _view(latest, kinds, 3)

    length = (inputs != PAD).sum(-1, keepdim=True)
    last_word = F.one_hot(length - 1, LONGEST).float()
    from_start = kinds.flatten(1)[:, None]
    from_end = _view(last_word, kinds, LONGEST - 1)[..., -LONGEST * _KINDS :]
    sentence = torch.cat([from_start, from_end], -1).expand(-1, LONGEST, -1)  # the same for every circle
    return torch.cat([latest, *recent, uses, kinds_around, sentence], -1)


_STEP = 3  # how far from the word just copied the readout can step
_NEIGHBOURS = 2  # how many words on each side of a place it can ask about


class CopyReadout(nn.Module):
    "One softmax over copying the number of a word in the sentence, and naming a symbol outright."

    def __init__(self, width: int) -> None:
        super().__init__()
        names = END + 1
        steps = 2 * _STEP + 1
        neighbours = (2 * _NEIGHBOURS + 1) * _KINDS
        self.sizes = [names, LONGEST, steps, neighbours]
        self.scores = nn.Linear(width, sum(self.sizes))
        with torch.no_grad():
            self.scores.weight.mul_(0.3)
            self.scores.bias.zero_()
            self.scores.bias[:END] = -4.0  # start by copying, and naming nothing but END

    def forward(self, hidden: Tensor, inputs: Tensor, outputs: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):  # probabilities need full precision
            scores = self.scores(hidden.to(self.scores.weight.dtype))
            name, by_place, step, neighbours = scores.split(self.sizes, -1)

            latest = _shares(_earlier(_matches(inputs, outputs).mT, 1), dim=-1)  # the word just copied
            by_step = (step[..., None] * _around(latest, _STEP)).sum(-2)
            every_place = torch.eye(LONGEST, device=inputs.device).expand(len(inputs), -1, -1)
            kinds_around = _view(every_place, _kinds(inputs), _NEIGHBOURS)
            by_neighbours = neighbours @ kinds_around.mT.to(scores.dtype)
            copy = by_place + by_step + by_neighbours  # [rows, circles, places]

            uncoloured = (inputs == PAD) | ((inputs >= PAIRED) & (inputs != UNSEEN))
            copy = copy + torch.where(uncoloured[:, None], MASKED, 0.0)
            chances = torch.cat([name, copy], -1).softmax(-1)
            named, copied = chances.split([END + 1, LONGEST], -1)
            symbol = inputs.clamp(min=0)[:, None].expand_as(copied)  # what copying each place would write
            return (named.scatter_add(-1, symbol, copied) + 1e-12).log()


class WordTokens(Adapter):
    "A token for each unpaired word. The decoder adds one for each circle, and predicts them left to right."

    autoregressive = True

    def __init__(self, width: int) -> None:
        super().__init__()
        row = torch.zeros(1, LONGEST, dtype=torch.long)  # any row will do for counting features
        word_features = _describe_words(row).shape[-1]
        meaning_features = _describe_meaning(row, row).shape[-1]
        progress_features = _describe_progress(row, row).shape[-1]
        self.pairs = nn.Linear(word_features + meaning_features, width)
        self.words = nn.Linear(word_features, width)
        self.circles = nn.Linear(progress_features, width)
        for layer in (self.pairs, self.words, self.circles):
            nn.init.normal_(layer.weight, std=0.15)
        self.names = nn.Parameter(torch.randn(UNPAIRED, width) / 2)
        self.places = nn.Parameter(torch.randn(LONGEST, width) / 2)
        self.readout = CopyReadout(width)

    def embed_pairs(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        features = torch.cat([_describe_words(inputs), _describe_meaning(inputs, outputs)], -1)
        vectors = self.pairs(features.to(self.names.dtype)) + self.names
        present = _unpaired(_kinds(inputs)).any(-1)
        bias = torch.where(present[:, None, None], 0.0, MASKED)
        return Tokens(vectors, bias, present)

    def embed_queries(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        words = self.words(_describe_words(inputs).to(self.names.dtype)) + self.names
        circles = self.circles(_describe_progress(inputs, outputs).to(self.names.dtype)) + self.places
        token = torch.arange(UNPAIRED + LONGEST, device=inputs.device)
        later_circle = (token > token[:, None]) & (token >= UNPAIRED)
        bias = torch.where(later_circle, MASKED, 0.0)
        return Tokens(torch.cat([words, circles], 1), bias, context=(inputs, outputs))

    def read_out(self, hidden: Tensor, tokens: Tokens) -> Tensor:
        inputs, outputs = tokens.context
        return self.readout(hidden[:, UNPAIRED:], inputs, outputs)
