"""Reads and writes the text format of the grammar task, which is the typed form under markers."""

import re
from collections.abc import Iterable, Iterator

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.decorations import with_arrows
from abduction_tx.io.items import build_episode
from abduction_tx.io.lines import SILENT_LINE
from abduction_tx.io.marks import ARROW
from abduction_tx.io.typed import read_typed

_MARKER = re.compile(r"(?i)\*\*?[ \t]*+(support|query|grammar)[ \t]*+\*\*?:?")
_IN = re.compile(r"(?i)\bin[ \t]*+[:：]")
_NOT_A_PAIR = re.compile(r"(?m)^[^#\n:]*+:[^#\n]*?(?:\b(?i:in)[ \t]*+:|\bOUT\b(?![ \t]*+[:：]))")

Section = tuple[str, int, str]  # its marker, the number of that line, and the text below


def is_lake_baroni(text: str) -> bool:
    return bool(_MARKER.search(text) and (_IN.search(text) or ARROW not in with_arrows(text)))


def split_episodes(text: str) -> Iterator[list[Section]]:
    "The sections of each episode. A repeated marker begins the next."
    parts = ["", *_MARKER.split(SILENT_LINE.sub("", text))]
    sections: list[Section] = []
    line = 1
    for marker, body in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
        if marker in (section[0] for section in sections):
            yield sections
            sections = []
        sections.append((marker, line, body))
        line += body.count("\n")
    yield sections


def parse_sections(sections: list[Section]) -> Episode:
    text = ""
    for marker, line, body in sections:
        has_pairs = marker in ("support", "query")
        if fault := (_NOT_A_PAIR if has_pairs else _IN).search(body):
            line += body.count("\n", 0, fault.start())
            raise AbductionError(f"line {line}: write one pair a line, as IN: a OUT: B, under *SUPPORT* or *QUERY*")
        text += f"{marker}:{body}" if has_pairs else "\n" * body.count("\n")
    examples, queries = read_typed(text, first_line=sections[0][1])
    if not queries:
        raise AbductionError("no query; put *QUERY* over lines like IN: dax fep")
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
