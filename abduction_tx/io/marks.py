"""What the steps of the typed reader share: the marks that stand for arrows and labels, and what a row is like."""

import re

from abduction_tx.episodes import characters

ARROW, INPUT, HEADING, QUERY, BREAK, SKIP = MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"  # in no text, says Unicode

LETTER = r"[^\W\d_]"
WORD = LETTER * 2


def fits(row: str, other: str) -> bool:
    "Could these lines be rows of one grid? Words do not fit among numbers."
    is_among_numbers = re.search(r"\d", other) and not re.search(LETTER, other)
    if not other.strip() or re.search(f"[{MARKS}]", row + other) or (is_among_numbers and re.search(WORD, row)):
        return False
    cells, others = (re.split(r"[\s,;|]+", line.strip()) for line in (row, other))
    return len(cells) == len(others) and (len(cells) > 1 or len(characters(row)) == len(characters(other)))
