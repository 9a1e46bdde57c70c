"""Reads and writes a puzzle as people type it: `0 1 1 0 -> 0 0 1 1`, or pairs and grids over several lines."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from abduction_tx.episodes import Episode, Item
from abduction_tx.errors import AbductionError
from abduction_tx.io.decorations import BULLET, NUMBER, undecorated
from abduction_tx.io.items import ASKING, RawPair, build_episode
from abduction_tx.io.lines import check_size, located, quote
from abduction_tx.io.marks import ARROW, BREAK, HEADING, INPUT, LETTER, QUERY, WORD, fits

_LONGEST_TITLE = 20  # lines
_LINE = re.compile(rf"([{HEADING}{QUERY}{BREAK}]?) *+({INPUT}?) *+(.*)")
_CAPITALISED = r"(?m)^[A-Z](?:[a-z]{2}|[a-z]? [a-z]{2})"
_LOST_ARROW = re.compile(r"[=<>←]|^\d.*\d$")  # another sign in its place, or words between numbers
_BULLET = re.compile(rf"({BULLET}) *+(?=\S)")
_CELLS = r"[,/;|]|\d++\.(?: |$)|\[\d++\] |$"  # after which 1. or [1] was the first cell of a row
_NUMBERING = re.compile(rf"(?i)(?:[a-z]++ (?=\d++:))?({NUMBER})(?:\s++|(?<=\))|(?<=\d\.)(?={LETTER}|\[))(?!{_CELLS})")


@dataclass
class _Draft:
    "A pair whose lines are still being gathered."

    line: int
    input: list[str]
    output: list[str] | None = None
    is_query: bool = False  # by its heading
    is_labelled: bool = False
    has_gaps: bool = False  # between the rows of its input
    is_over: bool = False

    @property
    def rows(self) -> list[str]:
        return self.input + (self.output or [])

    def take(self, row: str, after_gap: bool) -> bool:
        "Add this row to the side that is open, if it can belong there."
        side = self.input if self.output is None else self.output
        self.has_gaps |= after_gap and self.is_labelled and side is self.input and bool(side)
        if self.is_over or (after_gap and side and not self.has_gaps):
            return False
        side.append(row)
        return True


def _drafts(text: str, first_line: int) -> list[_Draft]:
    drafts = [_Draft(0, [], [""], is_over=True)]
    under_query = after_gap = False
    for number, line in undecorated(text, first_line):
        if not line:
            after_gap = True
            continue
        last = drafts[-1]
        heading, label, rest = _LINE.findall(line)[0]
        left, *rights = (side.strip(" ") for side in rest.split(ARROW))
        is_query = heading == QUERY if heading in (HEADING, QUERY) else under_query
        if len(rights) > 1:
            raise AbductionError(f"line {number}: {len(rights)} arrows; write one pair a line")
        if heading and not label and not rest:
            under_query = is_query
            last.is_over |= bool(last.output) or not (last.is_labelled or last.output == [])
        elif rights and not left and not label and not last.output:
            last.output = [side for side in rights if side]
            last.is_over = bool(last.output) and len(last.input) < 2 and not ASKING.fullmatch(rights[0])
        elif rights or label or heading:
            output = [side for side in rights if side] if rights else None
            rows = [left] if left else []
            drafts.append(_Draft(number, rows, output, is_query, bool(label), is_over=bool(output)))
        elif not last.take(left, after_gap):
            drafts.append(_Draft(number, [left], is_query=is_query))
        after_gap = False
        check_size(pairs=len(drafts) - 1)
    return drafts[1:]


def _is_title(drafts: list[_Draft]) -> bool:
    "Words above the first pair are a title, unless they could be a row of its grid or a pair that lost its arrow."
    first = drafts[0]
    if first.is_labelled or first.is_query or not first.input or not re.search(WORD, first.input[0]):
        return False
    title, _, rest = "\n".join(row for draft in drafts for row in draft.rows).partition("\n")
    pairs = [" ".join(draft.rows) for draft in drafts if draft.output and not ASKING.match(draft.output[0])]
    items = rest if first.output is not None else "\n".join(pairs)
    stands_out = not re.search(LETTER, items) or (re.match(_CAPITALISED, title) and not re.search(_CAPITALISED, items))
    if first.output is not None:
        return len(first.input) > 1 and bool(stands_out) and not fits(title, first.input[1])
    words = title.split()
    counts = Counter(words + rest.split())
    own = [word for word in words if counts[word] == 1]
    is_like_a_pair = len(own) <= len(words) / 2 or any(len(words) == len(pair.split()) for pair in pairs)
    is_apart = len(first.input) == 1 and not (is_like_a_pair and re.search(WORD, items))
    return bool(stands_out or is_apart) and not _LOST_ARROW.search(title)


def _drop_markers(examples: list[_Draft], queries: list[_Draft], marker: re.Pattern[str]) -> None:
    "Bullets go if every example has one and the sign stands nowhere else. Numbers go if they count from the start."
    drafts = examples + queries
    found = [marker.match(draft.input[0]) for draft in drafts]
    signs = [match[1] for match in found if match]
    rest = " ".join(row for draft in drafts for row in draft.rows)
    if marker is _BULLET:
        goes = all(found[: len(examples)]) and sum(word in signs for word in rest.split()) <= len(signs)
    else:
        start = re.sub(r"\W", "", "".join(signs[:2])).lower()
        goes = start in ("1", "01", "11", "12", "ab", "iii") or not re.search(LETTER, rest)
    for draft, match in zip(drafts, found, strict=True):
        if goes and match:
            draft.input[0] = draft.input[0][match.end() :]


def _examples_and_queries(drafts: list[_Draft]) -> tuple[list[_Draft], list[_Draft]]:
    examples: list[_Draft] = []
    queries: list[_Draft] = []
    last_output = max((draft.line for draft in drafts if draft.output), default=0)
    for draft in drafts:
        may_be_bare = draft.is_labelled or (draft.is_query and not any(query.output for query in queries))
        with located(f"line {draft.line}"):
            if not draft.input:
                raise AbductionError("this pair has no input; write [] for none, and an empty line between grids")
            if draft.output is None and not may_be_bare:
                advice = "write 0 1 -> 1 0, or put # before a comment"
                raise AbductionError(f"{quote(draft.input[0])} is in no pair, and has no arrow to the right; {advice}")
            if not draft.output and draft.line < last_output and not (draft.is_query and draft.is_labelled):
                raise AbductionError("this input has no output; write [] if it is empty, or ? to ask for it")
            is_query = draft.is_query or not draft.output or ASKING.match(draft.output[0])
            if not is_query and examples and queries and queries[-1].line > examples[0].line:
                raise AbductionError("an example after a query; put the queries last, and one puzzle in a file")
        (queries if is_query else examples).append(draft)
    if not examples:
        raise AbductionError("no examples; give at least one line like 0 1 1 0 -> 0 0 1 1")
    return examples, queries


def read_typed(text: str, first_line: int = 1) -> tuple[list[RawPair], list[RawPair]]:
    "The examples and the queries in this text."
    drafts = _drafts(text, first_line)
    for _ in range(_LONGEST_TITLE):
        if len(drafts) > 1 and _is_title(drafts):
            del drafts[0].input[0]
            drafts = drafts if drafts[0].input else drafts[1:]
    examples, queries = _examples_and_queries(drafts)
    for marker in (_BULLET, _NUMBERING):
        _drop_markers(examples, queries, marker)
    for query in queries:
        if not query.output and not any("?" in row for example in examples for row in example.input):
            query.input[-1] = re.sub(r"(?<=\S) ?\[?\?\]?$", "", query.input[-1])
    return list(map(_pair, examples)), list(map(_pair, queries))


def _pair(draft: _Draft) -> RawPair:
    return RawPair(f"line {draft.line}", "\n".join(draft.input), "\n".join(draft.output or []), is_typed=True)


def _bare(item: Item) -> str:
    rows = item if item and isinstance(item[0], tuple) else [item]
    return " / ".join(" ".join(map(str, row)) for row in rows) or "[]"


def typed_text(episode: Episode) -> str:
    "An episode in the typed form: bare if that reads back the same, and otherwise in quotes or brackets."

    def guarded(item: Item) -> str:
        return json.dumps(" ".join(item) if episode.text else item, ensure_ascii=False)

    for write in (_bare, guarded):
        text = "".join(f"{write(pair.input)} -> {write(pair.output or ())}\n" for pair in episode.examples)
        for pair in episode.queries:
            text += f"{write(pair.input)} -> ?" + ("\n" if pair.output is None else f" {write(pair.output)}\n")
        with suppress(AbductionError):
            if build_episode(*read_typed(text), episode.id) == episode:
                break
    return text
