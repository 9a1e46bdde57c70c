"""Reads and writes a puzzle with one pair a line, as `0 1 1 0 -> 0 0 1 1`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from abduction_tx.episodes import Episode, Item
from abduction_tx.errors import AbductionError
from abduction_tx.io.items import RawPair, check_size
from abduction_tx.io.lines import Line
from abduction_tx.io.tokens import (
    BULLET,
    asks,
    has_letter,
    quote,
    split_at_arrows,
    unwrap,
    without_comment,
    without_last_arrow,
    without_number,
)


def _statements(lines: Iterable[Line]) -> Iterator[Line]:
    "The lines without comments, and with wrapped ones joined."
    parts: list[str] = []
    characters = 0
    first_line = open_brackets = arrows = 0  # of the statement in `parts`
    for count, line in enumerate(lines, 1):
        characters += len(line.text)
        check_size(lines=count, characters=characters)
        text = without_comment(line.text)
        new_arrows = len(split_at_arrows(text)) - 1
        if parts and (open_brackets <= 0 or arrows + new_arrows > 1):
            yield Line(first_line, " ".join(parts))
            parts = []
        if not parts:
            first_line = line.number
            open_brackets = arrows = 0
        parts.append(text)
        open_brackets += text.count("[") - text.count("]")
        arrows += new_arrows
    yield Line(first_line, " ".join(parts))


_END = r"\s*+\d*+\s*+[:：]\s*+"
_INPUT = re.compile(rf"{BULLET}?in(?:put)?{_END}", re.IGNORECASE)
_OUTPUT = re.compile(rf"(?:^{BULLET}|\b)(?:(?:expected )?out(?:put)?|answer){_END}", re.IGNORECASE)
_ROLE = re.compile(
    rf"""{BULLET}?\*?(?:examples?|train(?:ing)?|support|pair|(?P<query>query|queries|question|test|q))\*?
         (?:\ examples?)?\s*+\d*+\s*+(?:[:：](?:\s++|$)|$|(?=(?:in|out)put{_END}))""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class _Draft:
    "A pair whose lines are still being gathered."

    number: int
    sides: list[list[str]]  # the lines of the input, and those of the output once that has begun
    labelled: bool
    is_query: bool  # by its label
    is_bare: bool = False  # is it a grid that is written one row a line, with no label?
    last_line: int = 0

    def goes_on_with(self, text: str, number: int) -> bool:
        "Does this bare line belong here, as the first under a label or as another row of a grid?"
        last = self.sides[-1][-1]
        if self.is_bare:  # only an empty line tells where such a grid ends
            return not has_letter(text) and (not last or number == self.last_line + 1)
        return self.labelled and (not last or not has_letter(last + text))


def _not_a_pair(number: int, text: str, arrows: int = 0) -> AbductionError:
    return AbductionError(
        f"line {number}: {quote(text)} has {arrows or 'no'} arrows from left to right; write one pair a line, as "
        "0 1 1 0 -> 0 0 1 1 or, for grids, 01 / 10 -> 10 / 01, and start a comment with #"
    )


def _sides(text: str) -> list[str]:
    "`text` split at each arrow or `Output:`. The two together count once."
    parts = _OUTPUT.split(text)
    if len(parts) > 1:
        parts[0] = without_last_arrow(parts[0]).rstrip(" |")
    return [side.strip() for part in parts for side in split_at_arrows(part)]


def _drafts(lines: Iterable[Line]) -> list[_Draft]:
    drafts: list[_Draft] = []
    under_query_heading = False
    for line in _statements(lines):
        text = without_number(unwrap(line.text))
        role = _ROLE.match(text)
        is_query = bool(role["query"]) if role else under_query_heading
        text = text[role.end() :] if role else text
        if not text:
            under_query_heading = is_query
            continue
        label = _INPUT.match(text)
        labelled = bool(role or label)
        left, *rights = _sides(text[label.end() :] if label else text)
        if len(rights) == 1 and not left and drafts and len(drafts[-1].sides) == 1:
            drafts[-1].sides.append(rights)
        elif len(rights) == 1 or (labelled and not rights):
            drafts.append(_Draft(line.number, [[side] for side in (left, *rights)], labelled, is_query))
        elif not rights and drafts and drafts[-1].goes_on_with(left, line.number):
            drafts[-1].sides[-1].append(left)
        elif not rights and not has_letter(left):
            drafts.append(_Draft(line.number, [[left]], labelled, is_query, is_bare=True))
        else:
            raise _not_a_pair(line.number, text, len(rights))
        drafts[-1].last_line = line.number
    check_size(pairs=len(drafts))
    return drafts


_FIRST_BULLET = re.compile(rf"^{BULLET}(?=\S)")


def _without_bullets(pairs: list[RawPair], example_count: int) -> list[RawPair]:
    "`pairs`, which has the examples first, without a bullet before each input."
    bare = [replace(pair, input=_FIRST_BULLET.sub("", pair.input)) for pair in pairs]
    bulleted = [pair for pair, without in zip(pairs, bare, strict=True) if pair != without]
    bulleted_examples = sum(bool(_FIRST_BULLET.match(pair.input)) for pair in pairs[:example_count])
    signs = {pair.input[0] for pair in bulleted}
    initials = {word[0] for pair in bare for word in f"{pair.input} {pair.output}".split()}
    if not bulleted or 0 < bulleted_examples < example_count or signs & initials:
        return pairs
    return [replace(pair, input=without_number(pair.input)) for pair in bare]


def read_typed(lines: Iterable[Line]) -> tuple[list[RawPair], list[RawPair]]:
    "The examples and the queries in these lines."
    examples: list[RawPair] = []
    queries: list[RawPair] = []
    too_late = ""  # why no example may follow
    for draft in _drafts(lines):
        place = f"line {draft.number}"
        if draft.is_bare and len(draft.sides) == 1:
            raise _not_a_pair(draft.number, draft.sides[0][0])
        left, *rights = ("\n".join(side).strip() for side in draft.sides)
        pair = RawPair(place, left, rights[0] if rights else "")
        if not rights and not draft.is_query:
            queries.append(pair)
            too_late = too_late or f"the input on {place} has no output; add Output: and what it gives"
        elif draft.is_query or asks(pair.output):
            queries.append(pair)
            if examples:
                too_late = "an example after a query; put the queries last, and one puzzle in a file"
        elif too_late:
            raise AbductionError(f"{place}: {too_late}")
        else:
            examples.append(pair)
    if not examples:
        raise AbductionError("no examples; give at least one line like 0 1 1 0 -> 0 0 1 1")
    pairs = examples + queries
    for _ in range(2):  # a list may stand in a quotation, as in > - 0 1 -> 1 0
        pairs = _without_bullets(pairs, len(examples))
    for pair in pairs:
        if label := re.match(r"[^:]*+:(?=\s|$)", pair.input):
            raise AbductionError(f"{pair.place}: {quote(label[0])} looks like a label; remove it, or move it after a #")
    return pairs[: len(examples)], pairs[len(examples) :]


def _side(item: Item | None) -> str:
    if not item:
        return ""
    rows = item if isinstance(item[0], tuple) else [item]
    return " / ".join(" ".join(map(str, row)) for row in rows)


def typed_text(episode: Episode) -> str:
    "An episode in the typed form. It reads back the same, unless a word is itself a number or a sign such as `->`."
    lines = [f"{_side(pair.input)} -> {_side(pair.output)}" for pair in episode.examples]
    lines += [f"{_side(pair.input)} -> ? {_side(pair.output)}" for pair in episode.queries]
    return "".join(line.rstrip() + "\n" for line in lines)
