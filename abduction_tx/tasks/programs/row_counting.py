"""Steps that count or sum something up, and show the result as a digit or as a bar."""

from collections.abc import Callable

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_masks import BY_VALUE, SIMPLE_MASKS, Mask
from abduction_tx.tasks.programs.row_parts import (
    SEGMENTS,
    THINGS,
    Cut,
    blanks,
    blocks,
    coloured_places,
    gaps,
    runs,
    size,
)
from abduction_tx.tasks.programs.row_rules import EITHER, SELDOM, Family, Row, RowSetting, ink, mixture
from abduction_tx.tasks.programs.row_summaries import (
    COUNTS,
    DIGESTS,
    KEY_COLOURS,
    STATISTICS,
    SUMMARIES,
    Summary,
    coloured,
    digit,
    first_colour,
    largest,
    last_colour,
    last_digit_of_sum,
    length,
    smallest,
)

COUNTING = Family()
MASK_COUNTS = Family()
ANY_COUNTS = mixture({COUNTS: 6, MASK_COUNTS: 1})
ANY_SUMMARIES = mixture({SUMMARIES: 12, MASK_COUNTS: 1})
QUESTIONS = Family()


@MASK_COUNTS.rule(1, mask=mixture({BY_VALUE: 2, SIMPLE_MASKS: 1}))
def count_where(row: Row, mask: Mask) -> int:
    return sum(mask(row))


@COUNTING.rule(18, summary=ANY_SUMMARIES)
def summarise(row: Row, summary: Summary) -> Row:
    return [digit(summary(row))]


@COUNTING.rule(0.8, scenes=scenes.NUMBERS, one=(smallest,), other=(largest,))
@COUNTING.rule(0.8, scenes=scenes.VARIED, one=(first_colour,), other=(last_colour,))
@COUNTING.rule(0.6, one=KEY_COLOURS, other=COUNTS)
def summarise_twice(row: Row, one: Summary, other: Summary) -> Row:
    return [one(row), digit(other(row))]


@COUNTING.rule(
    2, scenes=mixture({scenes.SMALL_SUM: 2, scenes.FEW_DIGITS: 1}), summary=(last_digit_of_sum,), how=("append",)
)
@COUNTING.rule(2.5, summary=ANY_SUMMARIES, how=("append", "append", "append", "overwrite"))
def note(row: Row, summary: Summary, how: str) -> Row:
    return [*(row if how == "append" else row[:-1]), digit(summary(row))]


@COUNTING.rule(1.5, summary=mixture({COUNTS: 3, STATISTICS: 1}), zero_too=EITHER)
def paint_with_count(row: Row, summary: Summary, zero_too: bool) -> Row:
    value = digit(summary(row))
    return [value if cell or zero_too else 0 for cell in row]


def _bar(colour: int, count: int, row: Row, padded: bool) -> Row:
    return ([colour] * count + [0] * len(row))[: len(row)] if padded else [colour] * count


@COUNTING.rule(4, count=ANY_COUNTS, colour=ink, padded=EITHER)
def bar(row: Row, count: Summary, colour: int, padded: bool) -> Row:
    return _bar(colour, count(row), row, padded)


@COUNTING.rule(1.5, source=KEY_COLOURS, padded=EITHER)
def bar_of_key_colour(row: Row, source: Summary, padded: bool) -> Row:
    return _bar(source(row), row.count(source(row)), row, padded)


@COUNTING.rule(1, count=COUNTS, source=KEY_COLOURS, padded=EITHER)
def coloured_bar(row: Row, count: Summary, source: Summary, padded: bool) -> Row:
    return _bar(source(row), count(row), row, padded)


@COUNTING.rule(3.5, cut=THINGS, digest=(length,), padded=SELDOM)
@COUNTING.rule(2, cut=THINGS, digest=(first_colour,), padded=SELDOM)
@COUNTING.rule(2.5, cut=SEGMENTS, digest=DIGESTS, padded=(False,))
@COUNTING.rule(0.6, scenes=scenes.GAPPY, cut=(gaps, gaps, blanks), digest=(length,), padded=(False,))
def summarise_parts(row: Row, cut: Cut, digest: Summary, padded: bool) -> Row:
    digests = [digit(digest(row[part])) for part in cut(row)]
    return digests + [0] * (len(row) - len(digests)) if padded else digests


@COUNTING.rule(3.5, scenes=mixture({scenes.RUNS: 3, scenes.BLOCKS: 1}), cut=(runs, blocks), count_first=EITHER)
def encode_runs(row: Row, cut: Cut, count_first: bool) -> Row:
    encoded = []
    for part in cut(row):
        pair = [digit(size(part)), row[part.start]]
        encoded += pair if count_first else pair[::-1]
    return encoded


@COUNTING.rule(1.8, scenes=scenes.COUNTS_AND_COLOURS, multiple=2, count_first=(True,))
@COUNTING.rule(1, scenes=scenes.COLOURS_AND_COUNTS, multiple=2, count_first=(False,))
def decode_runs(row: Row, count_first: bool) -> Row:
    counts, colours = (row[::2], row[1::2]) if count_first else (row[1::2], row[::2])
    return [colour for count, colour in zip(counts, colours, strict=False) for _ in range(count)]


@COUNTING.rule(1.2, scenes=scenes.REPEATS, so_far=(False, False, True))
def frequencies(row: Row, so_far: bool) -> Row:
    "Each cell shows how often its colour occurs."
    return [digit((row[: index + 1] if so_far else row).count(cell)) if cell else 0 for index, cell in enumerate(row)]


@COUNTING.rule(0.8, scenes=scenes.FEW_COLOURS, in_order=EITHER, named=EITHER)
def histogram(row: Row, in_order: bool, named: bool) -> Row:
    "How often each colour occurs, perhaps after the colour itself."
    colours = sorted(set(coloured(row))) if in_order else dict.fromkeys(coloured(row))
    counted = []
    for colour in colours:
        counted += [colour, digit(row.count(colour))] if named else [digit(row.count(colour))]
    return counted


@COUNTING.rule(0.8, scenes=scenes.DOTS, both_ways=EITHER, keep=EITHER)
def distances(row: Row, both_ways: bool, keep: bool) -> Row:
    "Each blank shows how far it is from a coloured cell."
    places = coloured_places(row)
    measured = []
    for index, cell in enumerate(row):
        away = min([abs(index - place) for place in places if both_ways or place <= index], default=0)
        measured.append(cell if cell and keep else min(9, away))
    return measured


@COUNTING.rule(1, scenes=scenes.GAPPY, first=(0, 1), listed=EITHER)
def positions(row: Row, first: int, listed: bool) -> Row:
    if listed:
        return [(place + first) % 10 for place in coloured_places(row)]
    return [index % 10 if cell else 0 for index, cell in enumerate(row, first)]


@COUNTING.rule(0.7, scenes=scenes.GAPPY, hold=SELDOM)
def count_off(row: Row, hold: bool) -> Row:
    "Number the coloured cells. If we `hold`, the blanks show the count so far."
    counted = []
    count = 0
    for cell in row:
        if cell:
            count += 1
        counted.append(count % 10 if cell or hold else 0)
    return counted


@COUNTING.rule(0.4, scenes=scenes.SHORT)
def count_from_first_to_last(row: Row) -> Row:
    "A single cell is counted down to 1."
    last = row[-1] if len(row) > 1 else 1
    stride = 1 if last > row[0] else -1
    return list(range(row[0], last + stride, stride))


@QUESTIONS.rule(2, scenes=scenes.MAYBE_SYMMETRIC)
def is_palindrome(row: Row) -> bool:
    return row == row[::-1]


@QUESTIONS.rule(2, summary=mixture({COUNTS: 2, KEY_COLOURS: 1}))
@QUESTIONS.rule(2, summary=(length, first_colour, sum))
def is_even(row: Row, summary: Summary) -> bool:
    return summary(row) % 2 == 0


@QUESTIONS.rule(1, scenes=scenes.DIGITS)
def starts_above_its_end(row: Row) -> bool:
    return row[0] > row[-1]


@QUESTIONS.rule(1, scenes=scenes.NUMBERS, colour=(1, 2, 3, 4, 5, 6, 7, 8, 9, 0))
def contains(row: Row, colour: int) -> bool:
    return colour in row


def question(setting: RowSetting) -> Callable[[Row], bool]:
    "A question about a row. Its answer is noted as a fact, so that the examples must show both cases."
    ask = QUESTIONS(setting)

    def asked(row: Row) -> bool:
        answer = ask(row)
        setting.facts.add((asked, answer))
        return answer

    return asked


@COUNTING.rule(0.5, ask=question, yes=(1,), no=(0, 0, 2))
@COUNTING.rule(0.3, ask=question, yes=ink, no=ink)
def answer(row: Row, ask: Callable[[Row], bool], yes: int, no: int) -> Row:
    return [yes if ask(row) else no]
