"""Checks that each word of a puzzle is the word that its writer meant."""

import re
import unicodedata

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.tokens import has_letter, quote

LONGEST_WORD = 200  # characters; the time to compose accents grows with the square of their number


def compose(word: str) -> str:
    "`word` with each accented letter as one character, however the keyboard composed it."
    if len(word) > LONGEST_WORD:
        raise AbductionError(f"{quote(word)} is longer than the limit of {LONGEST_WORD} characters in a word")
    return unicodedata.normalize("NFC", word)


def _plain(word: str) -> str:
    "`word` without case, width, unseen characters or the punctuation around it."
    visible = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", word)))
    return visible.casefold().strip('.,;:。?!"()') or word


def check_spelling(episode: Episode, places: list[str]) -> None:
    "Refuse two words that have the same plain form. `places` names each pair."
    input_spellings: dict[str, str] = {}
    output_spellings: dict[str, str] = {}
    for place, pair in zip(places, episode.examples + episode.queries, strict=True):
        for words, spellings in ((pair.input, input_spellings), (pair.output or (), output_spellings)):
            for word in dict.fromkeys(words):
                first = spellings.setdefault(_plain(word), word)
                if first != word:
                    raise AbductionError(
                        f"{place}: is {quote(word)} the same word as {quote(first)}? Spell them alike, or rename one"
                    )


_REMARK_SIGN = re.compile(r"[-–—;←]+|<-+|(?:--|/\*|[%(]).*|.+;")


def _remark_start(words: tuple[str, ...]) -> int:
    "The place of the first word that could begin a remark, or else the number of words."
    return next((place for place, word in enumerate(words) if _REMARK_SIGN.fullmatch(word)), len(words))


def check_typed_words(episode: Episode, places: list[str]) -> None:
    "Refuse a question mark or a remark that would be taken for words. `places` names each pair."
    pairs = episode.examples + episode.queries
    outputs = [pair.output or () for pair in pairs]
    usual = {word for output in outputs for word in output[: _remark_start(output)]}
    for place, pair, output in zip(places, pairs, outputs, strict=True):
        if any(not word.strip("?？❓") for word in pair.input + output):
            raise AbductionError(f"{place}: a ? stands among words; it can only stand for a query's whole answer")
        remark = output[_remark_start(output) :]
        if any(has_letter(word) and word.strip("();") not in usual for word in remark):
            raise AbductionError(f"{place}: {quote(' '.join(remark))} looks like a comment; put a # before it")
