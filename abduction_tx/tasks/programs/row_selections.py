"""The ways to choose some of the parts of a row."""

from collections.abc import Callable
from operator import eq, ge, gt, le, ne

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_masks import Comparison
from abduction_tx.tasks.programs.row_parts import Parts, index_of_best, marker, size
from abduction_tx.tasks.programs.row_rules import EITHER, EXTREME, Family, Row, mixture, one_marker, wanted
from abduction_tx.tasks.programs.row_summaries import KEY_COLOURS, MEASURES, Summary, first_colour, length

Selection = Callable[[Row, Parts], Parts]

ALL = Family()
ONE = Family()  # selections of a single part
SOME = Family()
OTHERS = Family()
GAP_SELECTIONS = Family()
CHOOSY = Family()
SELECTIONS = mixture({ALL: 1, CHOOSY: 1})
MOSTLY_ALL = mixture({ALL: 7, CHOOSY: 3})


@ALL.rule(1)
@GAP_SELECTIONS.rule(6)
def every(row: Row, parts: Parts) -> Parts:
    return parts


@ONE.rule(5, number=(0, 0, 0, 0, -1, -1, -1, 1, 1, 1, 2))
@GAP_SELECTIONS.rule(0.7, number=(0, -1))
def nth(row: Row, parts: Parts, number: int) -> Parts:
    return [parts[number]] if -len(parts) <= number < len(parts) else []


@ONE.rule(0.4)
def middle(row: Row, parts: Parts) -> Parts:
    return [parts[len(parts) // 2]] if len(parts) % 2 else []


@ONE.rule(7, measure=MEASURES, best=EXTREME)
@GAP_SELECTIONS.rule(1.5, measure=(length,), best=EXTREME)
def extreme(row: Row, parts: Parts, measure: Summary, best: Callable) -> Parts:
    return [parts[index_of_best([measure(row[part]) for part in parts], best)]]


def longest(row: Row, parts: Parts) -> Parts:
    return extreme(row, parts, length, max)


def shortest(row: Row, parts: Parts) -> Parts:
    return extreme(row, parts, length, min)


@ONE.rule(0.5, colour=one_marker, best=(min, min, max))
def by_distance_to_marker(row: Row, parts: Parts, colour: int, best: Callable) -> Parts:
    place = marker(row, colour)
    parts = [part for part in parts if row[part] != [colour]]
    return [parts[index_of_best([max(part.start - place, place - part.stop + 1) for part in parts], best)]]


@SOME.rule(1, measure=MEASURES, best=EXTREME)
def joint_extreme(row: Row, parts: Parts, measure: Summary, best: Callable) -> Parts:
    values = [measure(row[part]) for part in parts]
    return [part for part, value in zip(parts, values, strict=True) if value == best(values)]


@SOME.rule(3, compare=(eq,), limit=(1, 1, 1, 2, 2, 3))
@SOME.rule(4.5, compare=(gt, gt, le), limit=(1, 2, 2, 2, 3))
@GAP_SELECTIONS.rule(2.5, compare=(eq, le, le, ge), limit=(1, 1, 2, 2, 3))
def by_length(row: Row, parts: Parts, compare: Comparison, limit: int) -> Parts:
    return [part for part in parts if compare(size(part), limit)]


@SOME.rule(2.2, measure=(length, length, length, first_colour), remainder=(0, 1))
@GAP_SELECTIONS.rule(0.4, measure=(length,), remainder=(0, 1))
def by_parity(row: Row, parts: Parts, measure: Summary, remainder: int) -> Parts:
    return [part for part in parts if measure(row[part]) % 2 == remainder]


@SOME.rule(3, colour=wanted)
def containing(row: Row, parts: Parts, colour: int) -> Parts:
    return [part for part in parts if colour in row[part]]


@SOME.rule(0.6, source=KEY_COLOURS)
def containing_key_colour(row: Row, parts: Parts, source: Summary) -> Parts:
    return containing(row, parts, source(row))


@SOME.rule(1.5, first=(0, 1))
@GAP_SELECTIONS.rule(1, first=(0, 0, 1))
def every_other(row: Row, parts: Parts, first: int) -> Parts:
    return parts[first::2]


@SOME.rule(0.8, outer=EITHER)
def outer_or_inner(row: Row, parts: Parts, outer: bool) -> Parts:
    return parts[:1] + parts[1:][-1:] if outer else parts[1:-1]


@SOME.rule(1.2, measure=(length, first_colour, first_colour), unique=EITHER)
def by_uniqueness(row: Row, parts: Parts, measure: Summary, unique: bool) -> Parts:
    values = [measure(row[part]) for part in parts]
    return [part for part, value in zip(parts, values, strict=True) if (values.count(value) == 1) == unique]


@SOME.rule(0.7, touching=EITHER)
def by_touching_an_end(row: Row, parts: Parts, touching: bool) -> Parts:
    return [part for part in parts if (part.start == 0 or part.stop == len(row)) == touching]


@SOME.rule(0.8, colour=one_marker, left=EITHER)
def on_one_side(row: Row, parts: Parts, colour: int, left: bool) -> Parts:
    place = marker(row, colour)
    return [part for part in parts if (part.stop <= place if left else part.start > place)]


@SOME.rule(0.4, colour=one_marker)
def touching_marker(row: Row, parts: Parts, colour: int) -> Parts:
    place = marker(row, colour)
    return [part for part in parts if place in (part.start - 1, part.stop)]


@GAP_SELECTIONS.rule(4, scenes=mixture({scenes.PAIRED_DOTS: 2, scenes.GAPPY: 1}), compare=(eq, eq, eq, eq, ne))
def by_sides(row: Row, parts: Parts, compare: Comparison) -> Parts:
    "Gaps between equal colours, or between different ones."
    return [part for part in parts if compare(row[part.start - 1], row[part.stop])]


@OTHERS.rule(1, selection=mixture({ONE: 3, SOME: 1}))
def all_but(row: Row, parts: Parts, selection: Selection) -> Parts:
    spared = selection(row, parts)
    return [part for part in parts if part not in spared]


@CHOOSY.rule(1, selection=mixture({ONE: 5.5, SOME: 6, OTHERS: 0.8}))
def of_several(row: Row, parts: Parts, selection: Selection) -> Parts:
    "A row with one part would show nothing of the selection."
    if len(parts) < 2:
        raise Unfit
    return selection(row, parts)
