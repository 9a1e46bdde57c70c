"""Refuses typed words that are more likely a slip than what their writer meant."""

import re
import unicodedata

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.lines import quote

_REMARK = re.compile(r"(?<=\S)(?: (?:[-–—;←%#]|<-|--|//) | ?; | \(| /\*| <!--).*")


def _plain(word: str) -> str:
    "`word` without case, width or the punctuation around it."
    return unicodedata.normalize("NFKC", word).casefold().strip('.,;:。?!"()') or word


def check_words(episode: Episode, places: list[str]) -> None:
    "A remark has a word that stands nowhere else. Spelling matters in a grammar, which shows words alone and in use."
    inputs = [pair.input for pair in episode.examples + episode.queries]
    outputs = [pair.output or () for pair in episode.examples + episode.queries]
    remarks = ["".join(_REMARK.findall(" ".join(output))) for output in outputs]
    usual = " ".join(_REMARK.sub("", " ".join(y)) + " " + " ".join(x) for x, y in zip(inputs, outputs, strict=True))
    shown = str([inputs[: len(episode.examples)], outputs[0]])
    is_constant = len(set(remarks[: len(episode.examples)])) == 1
    for place, x, y, remark in zip(places, inputs, outputs, remarks, strict=True):
        if not is_constant and any(word not in usual.lower() for word in re.findall(r"[^\W\d_]{3,}", remark.lower())):
            raise AbductionError(f"{place}: {quote(remark.strip())} looks like a comment; put # before it, or use JSON")
        if re.match(r"[^\W\d][\w ]*+: ", " ".join(x)) and usual.count(":") == 1:
            raise AbductionError(f"{place}: {quote(' '.join(x))} seems to begin with a label; remove it, or use JSON")
        if "?" in x + y and "?" not in shown:
            raise AbductionError(f"{place}: a ? stands among words; it can only stand for a query's whole answer")

    given, made = ({_plain(word) for item in items for word in item} for items in (inputs, outputs))
    alone = {_plain(item[0]) for item in inputs if len(item) == 1}
    if given & made or not any(_plain(word) in alone for item in inputs if len(item) > 1 for word in item):
        return
    spellings: dict[str, str] = {}
    for place, x, y in zip(places, inputs, outputs, strict=True):
        for word in x + y:
            if (first := spellings.setdefault(_plain(word), word)) != word and max(len(word), len(first)) > 1:
                raise AbductionError(f"{place}: is {quote(word)} the same word as {quote(first)}? Spell them alike")
