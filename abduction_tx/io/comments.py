"""Tells comments from symbols. `#` and `//` can be either, and a line that leaves it open is refused."""

import re

from abduction_tx.errors import AbductionError
from abduction_tx.io.marks import ARROW, INPUT, MARKS, SKIP, WORD, fits

_NUMBERS = re.compile(rf"""[-\d\s.,;|/_?()\[\]"'`{MARKS}]*+""")
_NOTE = re.compile(rf"{WORD}|\d|^[-=*#/\s]*+$")  # a word, a number or a ruled line


def _cut(line: str, sign: str, then: str) -> tuple[str, str]:
    "The line before the sign, where that begins a word and `then` follows, and the rest. No input is cut."
    found = re.search(rf"(?<![^\s{MARKS}])(?:{sign})++{then}", line)
    before, rest = (line[: found.start()], line[found.start() :]) if found else (line, "")
    is_in_an_input = ARROW in rest and ARROW not in before and before.strip()
    return (line, "") if is_in_an_input else (before, rest)


def _remark(line: str, sign: str) -> tuple[str, str]:
    "A remark is the sign, a space, and then words or a ruled line."
    no_other_sign = rf"(?:[^{sign}]|(?<=\w){sign})*?"  # but for one as in C#
    return _cut(line, sign, rf"\s(?:{no_other_sign}{WORD}|[-=]{{3}})")


def _without_last_sign(line: str, sign: str) -> str:
    "Any other comment begins at the last sign of its line. It is not a whole item, nor the last cells of a drawing."
    before, rest = _cut(line, sign, rf"[^{sign}]*+$")
    is_an_item = before.rstrip().endswith((ARROW, INPUT))
    follows_symbols = re.search(r"[^\d\s?]\s*+$", before)
    are_single_cells = not re.search(WORD, before + rest) and not re.search(r"\d", rest)
    return line if is_an_item or (follows_symbols and (are_single_cells or rest == sign)) else before


def _fitting_rows(lines: list[str], sign: str) -> set[str]:
    others = ["", *("" if line.startswith(sign) else _remark(line, sign)[0].rstrip() for line in lines), ""]
    neighbours = zip(others, lines, others[2:], strict=False)
    return {line for above, line, below in neighbours if sign in line and (fits(line, above) or fits(line, below))}


def _is_clear(before: str, comment: str, sign: str, has_words: bool, is_among_numbers: bool) -> bool:
    "Is this surely a comment, in a puzzle that does not have the sign as a symbol?"
    is_spaced = comment.lstrip(sign).startswith(" ")
    if before.strip():
        only_repeats = set(comment.lstrip(sign).split()) <= set(before.replace(ARROW, " ").split())
        return (is_spaced or is_among_numbers) and not only_repeats
    if ARROW in comment:
        return is_among_numbers or (is_spaced and (has_words or bool(re.search(WORD, comment))))
    return is_spaced or is_among_numbers or bool(_NOTE.search(comment))


def _is_clear_among_symbols(before: str, remark: str, sign: str, has_words: bool, rows: set[str]) -> bool:
    "Is this surely a remark, or surely none, in a puzzle that has the sign as a symbol?"
    if not remark:
        return not re.match(rf"{sign} \S\S++ *{ARROW}", before)  # as in "# #.. -> .#.", which may be commented out
    could_be_cells = has_words and (before.strip() or remark in rows)
    return not could_be_cells and ARROW not in remark


def without_comments(text: str, numbers: list[int], sign: str) -> str:
    "The sign is a symbol if it is left once all that could be a comment is gone, or if no pair is left."
    lines = text.split("\n")
    rows = _fitting_rows(lines, sign)
    without_remarks = [_remark(line, sign)[0] for line in lines]
    shortest = [line if line in rows else _without_last_sign(line, sign) for line in without_remarks]
    begins_every_pair = ARROW in "".join(without_remarks) and ARROW not in "".join(shortest)
    is_symbol = begins_every_pair or sign in "\n".join(shortest)
    kept = without_remarks if is_symbol else shortest
    items = "\n".join(line for line in kept if not line.endswith(":")).partition(ARROW)[2]  # so without a title
    has_words = bool(re.search(WORD, items))
    is_among_numbers = bool(re.search(r"\d", items) and _NUMBERS.fullmatch(items))
    is_lone = "".join(kept).count(sign) == 1
    for index, before in enumerate(kept):
        comment = lines[index].removeprefix(before)
        if is_lone and re.search(rf"(?<!\S){sign} .*{ARROW}", before):  # a comment may have an arrow in it
            is_clear = False
        elif is_symbol:
            is_clear = _is_clear_among_symbols(before, comment, sign, has_words, rows)
        else:
            is_clear = not comment or _is_clear(before, comment, sign, has_words, is_among_numbers)
        if not is_clear:
            advice = f"write a comment as {sign}, a space and words on a line of their own, or the puzzle as JSON"
            raise AbductionError(f"line {numbers[index]}: this {sign} could be a symbol or begin a comment; {advice}")
        if comment:
            lines[index] = before.rstrip(" ") if before.strip() else SKIP
    return "\n".join(lines)
