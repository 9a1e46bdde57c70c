"""Reads and writes the text format of the grammar task."""

import re
from collections.abc import Iterable, Iterator

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.items import RawPair, build_episode, check_size
from abduction_tx.io.lines import Line
from abduction_tx.io.tokens import BULLET, asks, quote, unwrap, without_comment, without_number

Sections = dict[str, list[Line]]  # the lines under "support", "query" and "grammar"

_MARKER = re.compile(r"\*\*?\s*+(support|query|grammar)\s*+\*\*?:?$", re.IGNORECASE | re.ASCII)
_IN = re.compile(rf"{BULLET}?in\s*+[:：]", re.IGNORECASE)
_OUT = re.compile(r"\bout\s*+[:：]", re.IGNORECASE)
_ANOTHER_IN = re.compile(r"\bin\s*+[:：]", re.IGNORECASE)


def is_lake_baroni(text: str) -> bool:
    "Does `text` have a marker and an `IN:`?"
    return bool(re.search(r"\*[ \t]*+(?i:support|query)[ \t]*+\*", text) and _ANOTHER_IN.search(text))


def split_sections(lines: Iterable[Line]) -> Iterator[Sections]:
    "The sections of each episode in these lines."
    sections: Sections = {}
    name = ""
    count = characters = 0
    for line in lines:
        count += 1
        characters += len(line.text)
        check_size(lines=count, characters=characters)
        text = without_comment(line.text)
        marker = _MARKER.search(text)
        text = without_number(unwrap(text[: marker.start()] if marker else text))
        if text and name:
            sections[name].append(Line(line.number, text))
        elif _IN.match(text):
            raise AbductionError(f"line {line.number}: a pair above the first marker; put *SUPPORT* over the examples")
        if marker:
            name = marker[1].lower()
            if name in sections:
                yield sections
                sections = {}
                count = characters = 0
            sections[name] = []
    yield sections


def _pair(line: Line, is_query: bool) -> RawPair:
    place, text = f"line {line.number}", line.text
    start = _IN.match(text)
    rest = text[start.end() :] if start else ""
    left, *rights = _OUT.split(rest)
    if not left.strip() or len(rights) > 1 or _ANOTHER_IN.search(rest):
        raise AbductionError(f"{place}: {quote(text)} is not one pair; write IN: dax fep OUT: RED RED on a line")
    if not rights and "OUT" in left.split():
        raise AbductionError(f"{place}: OUT has no colon; write OUT: before the output")
    right = rights[0] if rights else ""
    if asks(right) and not is_query:
        raise AbductionError(f"{place}: an example has no output; add OUT: and its words, or move it under *QUERY*")
    return RawPair(place, left.strip(), right)


def _pairs(sections: Sections, name: str, noun: str) -> list[RawPair]:
    advice = "lines like IN: dax fep OUT: RED RED"
    if name not in sections:
        raise AbductionError(f"no {noun}; put *{name.upper()}* over {advice}")
    if not sections[name]:
        raise AbductionError(f"no {noun}: the *{name.upper()}* section is empty; add {advice}")
    joined: list[Line] = []
    for line in sections[name]:
        if joined and _OUT.match(line.text) and not _OUT.search(joined[-1].text):  # OUT: on a line of its own
            joined[-1] = Line(joined[-1].number, f"{joined[-1].text} {line.text}")
        else:
            joined.append(line)
    return [_pair(line, is_query=name == "query") for line in joined]


def parse_sections(sections: Sections) -> Episode:
    "One of the episodes that `split_sections` gave."
    for line in sections.get("grammar", []):
        if _IN.match(line.text):
            raise AbductionError(f"line {line.number}: a pair under *GRAMMAR*; move it under *SUPPORT* or *QUERY*")
    examples = _pairs(sections, "support", "examples")
    queries = _pairs(sections, "query", "query")
    return build_episode(examples, queries, all_words=True)


def _line(pair: Pair) -> str:
    line = "IN: " + " ".join(map(str, pair.input))
    if pair.output is not None:
        line += " OUT: " + " ".join(map(str, pair.output))
    return line


def format_lake_baroni(episode: Episode, grammar: Iterable[str] = ()) -> str:
    "An episode of sentences in Lake and Baroni's format, with the lines of its `grammar` if given."
    sections = {"SUPPORT": map(_line, episode.examples), "QUERY": map(_line, episode.queries), "GRAMMAR": grammar}
    bodies = {name: "\n".join(lines) for name, lines in sections.items()}
    return "\n".join(f"*{name}*\n{body}\n" for name, body in bodies.items() if body)
