"""From a line as people type or paste it to its two sides, and from a side to its cells or words."""

import re
import unicodedata
from functools import cache
from typing import Any


def quote(value: Any) -> str:
    "A short and harmless form of something found in a file."
    text = repr(value[:40] if isinstance(value, str) else value)
    return text if len(text) <= 40 else text[:37] + "..."


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")
_COMMENT = re.compile(r"(?<!\S)#.*|(?<!:)//.*|/\*[^*]*+\*/|<!--[^<]*?-->")
_QUOTE_MARK = re.compile("[`“”„«»]++(,?)")
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]*+)"|'([^']*+)'|‘([^‘’]*+)’|\*\*([^*]++)\*\*)(?!\w)""")
_CALL = re.compile(r"\b(?:(?:np|jnp|numpy|torch)\.)?(?:[aA]rray|[tT]ensor|u?int\d+|float\d+)\(([^()]*+)\)")
_KEYWORD = re.compile(r"\b(?:dtype|device)=[^\s,)]++")


def without_comment(line: str) -> str:
    return _COMMENT.sub(" ", INVISIBLE.sub("", line)).strip()


def unwrap(text: str) -> str:
    "`text` without quotes, bold marks, or the `array(...)` and `tensor(...)` that Python prints."
    text = _KEYWORD.sub("", _QUOTE_MARK.sub(r"\1 ", text))
    for wrapper in (_QUOTED, _QUOTED, _CALL, _CALL):  # one may stand inside another
        text = wrapper.sub(lambda found: f" {found[found.lastindex or 0]}", text)
    return text.strip()


_NUMBERING = re.compile(
    r"""(?: \(?(?:\d++|[a-z]|[ivx]++)\.?\)
          | (?:\d++|[a-z]|[ivx]++)[.:]\s(?!\s*+\d++\.(?:\s|$))
          | \d++\.(?=[^\W\d_]|\[)
          | \[\d++\]\s(?!\s*+\[\d++\])
        )\s*+(?![,/;|])""",
    re.VERBOSE | re.IGNORECASE,
)
BULLET = r"(?:(?:>++|[-*+–—•◦‣⁃·∙▪▫■●○\uf0b7])\s++|[-•](?=[^\W\d])|•)"


def without_number(line: str) -> str:
    "`line` without its number in a list, unless that is all that stands before the arrow."
    number = _NUMBERING.match(line)
    if number and split_at_arrows(line[number.end() :])[0].strip():
        return line[number.end() :]
    return line


_USUAL_ARROW = re.compile(r"[<|]?[-=~–—−－＝]{1,9}+ ?[>＞]++\ufe0f?|[-=–—]{0,9}+[→⟶⇒➔➜]\ufe0f?")


@cache
def _is_arrow(character: str) -> bool:
    name = unicodedata.name(character, "")
    points_left = "LEFT" in name and "RIGHT" not in name
    return bool(re.search(r"\b(ARROW|HARPOON)|RIGHT.POINTING", name)) and not points_left


def split_at_arrows(line: str) -> list[str]:
    if not _USUAL_ARROW.search(line):
        line = line.translate({ord(character): "->" for character in set(line) if _is_arrow(character)})
    return _USUAL_ARROW.split(line)


_ASKING = re.compile(r"[\s\[(]*+[?？❓][?？❓\s,;/|\[\])]*+(?:(?<=\S)[.!。]++$)?")
_NOTHING = re.compile(r"[\s,;\[\]]*+")
_LAST_QUESTION_MARK = re.compile(r"[\[(]?[?？❓][?？❓\s,;.\])]*+$")


def asks(output: str) -> bool:
    "Is this output empty, or does it begin with a question mark?"
    return bool(_NOTHING.fullmatch(output) or _ASKING.match(output))


def known_answer(output: str) -> str | None:
    "What a query's output gives besides question marks."
    asking = _ASKING.match(output)
    answer = output[asking.end() :] if asking else output
    return None if _NOTHING.fullmatch(answer) else answer


def without_last_arrow(text: str) -> str:
    *before, after = split_at_arrows(text)
    return before[0] if len(before) == 1 and not after.strip() else text


def without_question_mark(query: str) -> str:
    "A query's input without a `?` or `-> ?` at its end."
    mark = _LAST_QUESTION_MARK.search(query, max(len(query) - 200, 0))
    return without_last_arrow(query[: mark.start()]) if mark else query


_WORD = re.compile(r"[^\s,，、;\[\]]++(?:;(?=\s))?|;(?=\s)")
_IN_PARENTHESES = re.compile(r"\(([^\s()][^()]*+|[^(),]*+,[^()]*+)\)")
_ROW_END = re.compile(r"[/;|\n]|[\])][\s,]*+[\[(]")
_CELL = re.compile(r"""[^\s,，、\[\]()"'‘’]++""")


def split_words(side: str, keep_signs: bool = False) -> list[str]:
    "The words of a side. With `keep_signs`, a comma or a bracket that stands alone is a word too."
    side = side.strip()
    if keep_signs:
        return [word for part in side.split() for word in _WORD.findall(part) or [part]]
    side = side.rstrip(",; ")
    inside = _IN_PARENTHESES.fullmatch(side)
    return _WORD.findall(inside[1] if inside else side)


def row_ends(side: str) -> set[str]:
    "The signs that part the rows of a side."
    return {sign[0] for sign in _ROW_END.findall(side)}


def split_rows(side: str, may_be_column: bool = False) -> list[list[str]]:
    "The rows of a side, each as a list of cells."
    rows = [_CELL.findall(row) for row in _ROW_END.split(side) if row]
    rows = [row for row in rows if row]
    if not may_be_column and all(len(row) == 1 and len(row[0]) == 1 for row in rows):  # 0;1;1 is a row
        return [[row[0] for row in rows]]
    return rows
