"""From typed text to lines that hold only items, and marks for the headings, labels and arrows between them."""

# A sign is a decoration only if the puzzle does not use it as a symbol, so each step looks at the whole text. Each
# keeps the number of lines. docs/files.md states the rules.

import csv
import re

from abduction_tx.errors import AbductionError
from abduction_tx.io.comments import without_comments
from abduction_tx.io.lines import Line, check_size, quote
from abduction_tx.io.marks import ARROW, BREAK, HEADING, INPUT, LETTER, MARKS, QUERY, SKIP, WORD, fits

NUMBER = r"(?:\(?(?:\d++|[a-z]|[ivx]++)\.?\)|(?:\d++|[a-z]|[ivx]++)\.|#?\d++:|#\d++|\[\d++\])"
BULLET = r"(?:[-*+>–—•◦‣⁃·∙▪▫■●○\uf0b7](?=\s)|•)"
_START = rf"^(?:(?:{NUMBER}|{BULLET})[ \t]*+){{0,3}}"
_COLON = r"(?: grid)?[ \t]*+#?\d*+ *+[:：]"
_BREAK = rf"([-=*_~—─])\1\1++|\(?\d++[.):]|(?=.*{WORD})[^{MARKS}]*\S:"

_USUAL = r"<?[-=~–—−－＝]{1,9}+ ?[>＞]{1,9}+\ufe0f?"
_RARE = "[↔↝↠↣↦↪⇀⇁⇉⇛⇝⇢⇥⇨⇾⟹⟼⟿▶▸►➙➛➝-➤➨⭢⮕￫🡒🡢🡪👉]\ufe0f?"
_ARROWS = [r"(?<!\S)->(?!\S)", rf"(?<!\S)\|?{_USUAL}(?!\S)", _USUAL, r"[-=–—]{0,9}+[→⟶⇒➔➜]\ufe0f?", _RARE]


def _sub(pattern: str, replacement: str, text: str) -> str:
    return re.sub(pattern, replacement, text, flags=re.IGNORECASE | re.MULTILINE)


def _table_as_pairs(text: str, numbers: list[int]) -> str:
    "Below a header that names an input and an output column, each line is a pair."
    lines = _sub(r"^input *+(?:->|→) *+output$", SKIP, text).split("\n")
    sign, names = "", [""]
    for number, line in enumerate(lines):
        if not sign and (found := re.search(r"[|,;\t]", line)):
            names = [name.strip(' *"').lower() for name in line.split(found[0])]
            if "input" in names and "output" in names:
                sign, lines[number] = found[0], SKIP
        elif sign and re.fullmatch(r"[|,;\t]++|(?=.*[-|]-)[-:| ]++", line):
            lines[number] = SKIP
        elif sign and (sign in line or '"' in line):
            cells = next(csv.reader([line[:100_000]], delimiter=sign, skipinitialspace=True))
            if len(cells) != len(names) or len(line) > 100_000 or (sign != "|" and line.count('"') % 2):
                raise AbductionError(f"line {numbers[number]}: this is not one row of the table's {len(names)} columns")
            lines[number] = f"{cells[names.index('input')].strip()} -> {cells[names.index('output')]}".strip()
    return "\n".join(lines)


def _with_labels(text: str) -> str:
    "`Input` and `Output` need no colon, if the puzzle is laid out by them."
    roles = {HEADING: "example|train(?:ing)?|support|pair|puzzle", QUERY: "query|queries|question|test"}
    label = rf"(?:(?:{'|'.join(roles.values())}|expected|(?:in|out)(?:put)?|answer)s? ?)++[ \d:]*+"
    text = _sub(rf"\*\*({label})\*\*|^##++ ({label})$|^# ((?:in|out)put[ \d:]*+)$", r"\1\2\3", text)
    for mark, role in roles.items():
        ending = rf"{_COLON} *+| *+#?\d++\.?\t*+$|(?: \d++)?[ ,–-]++(?=(?:in|out)put\b)"
        alone = rf"(?=(?-i:[A-Z]))(?:{role})s?\t*+$"  # in small letters it may be an item
        text = _sub(rf"{_START}(?:(?:{role})s?(?: examples?| cases?)?(?:{ending})|{alone})", mark, text)
    start = rf"(?:^(?=[{MARKS}]).|{_START})"
    colon = _COLON
    if len(re.findall(rf"(?im){start}(?:in|out)put\b(?! ?[-=]>)", text)) > 1:
        number = r" \d++$|" if re.search(r"(?im)^.?input \d++\n(?!\W*+output)", text) else ""
        colon = rf"(?:{_COLON}|(?<=put)(?:{number} [=–-](?= )|(?![^\s])))"
    text = _sub(rf"(?:(?<=[{HEADING}{QUERY}])|{_START})(?:input|in){colon}", INPUT, text)
    return _sub(rf"(?:{start}|[,;|]?[ \t])(?:expected )?(?:output|out|answer){colon}", f" {ARROW}", text)


def with_arrows(text: str) -> str:
    "A line's arrow is the most usual one that it has. Drawn ones may be cells, if `->` or `Output:` begins a line."
    text = _with_labels(text)
    may_be_symbols = re.search(rf"(?m)^(?: {ARROW}|{_USUAL})", text) and re.search(r"[←↑↓⬅⬆⬇]|→.*→|[^\w\s]→", text)
    arrows = _ARROWS[:3] if may_be_symbols else _ARROWS
    lines = []
    for line in text.split("\n"):
        given, label, rest = line.partition(ARROW)
        arrow = next((arrow for arrow in arrows if re.search(arrow, given)), None)
        lines.append((re.sub(arrow, ARROW, given) if arrow else given) + label + rest)
    return _sub(rf"{ARROW} *+{ARROW}|([,;]){ARROW}\1", ARROW, "\n".join(lines))


def _with_blank_cells(text: str) -> str:
    "Tabs stay if they part cells of which some are empty, as a spreadsheet copies them. Otherwise they are spaces."
    marks = f"{ARROW}{INPUT}{HEADING}{QUERY}?"  # each may have a cell or a line to itself
    tight = _sub(rf"^([ {marks}]++)\t++$|\t?([{marks}])\t?", r"\1\2 ", text)
    rows = [row for row in tight.split("\n") if "\t" in row]
    cells = {cell.strip(" ?") for row in rows for cell in re.split(rf"[\t{MARKS}]", row)}
    are_parted = re.search(rf"[^\s{MARKS}]\t++[^\s{MARKS}]", tight) or all(len(cell) < 2 for cell in cells)
    inside = any(re.search(rf"\t *+[\t{ARROW}]|[{MARKS}] *+\t", row.strip().strip(ARROW)) for row in rows)
    margins = {(row[0] == "\t", row[-1] == "\t" and ARROW not in row) for row in rows}
    if are_parted and (inside or (len(margins) > 1 and not cells & {"0", "."})):
        return tight
    return "\n".join(line.replace("\t", " ").strip() for line in text.split("\n"))


def _with_lists_joined(text: str) -> str:
    "A list in square brackets may be wrapped over lines."
    lines = text.split("\n")
    start = depth = arrows = 0
    for number, line in enumerate(lines):
        if depth > 0 and arrows + line.count(ARROW) < 2 and line[:1] not in MARKS.strip(SKIP):
            lines[start], lines[number] = f"{lines[start]} {line.strip(SKIP)}", SKIP
        else:
            start, depth, arrows = number, 0, 0
        depth += line.count("[") - line.count("]")
        arrows += line.count(ARROW)
    return "\n".join(lines)


def _without_wrappers(text: str) -> str:
    "Python's `array(...)` goes, and quotes around a whole line, and a comma or semicolon that can only end one."
    text = _sub(r"\b(?:\w++\.)?(?:u?int|float)\d++\(([-\d.]++)\)", r"\1", text)
    text = _sub(r"\b(?:\w++\.)?(?:array|tensor)\((\[[^()\n]*\])(?:, ++(?:dtype|device)=[^()\n]*+)?\)", r"\1", text)
    text = _sub(rf'({_START})(`++|(?:\*\*|")(?=[^*"\n]*?{ARROW}))((?:(?!\2).)++)\2,?$', r"\1\3", text)
    text = _sub(rf"""({ARROW} *+(["']).*\2),$""", r"\1", text)
    for sign in ",;":
        may_be_a_cells = re.search(rf"(?m){LETTER}|^{sign}|{sign}(?:\S| *+[{sign}{ARROW}])", text)
        if re.search(rf"(?m)\?{sign}$", text) or (re.search(r"\d", text) and not may_be_a_cells):
            text = _sub(rf" ?{sign}$", "", text)
    return text


def _without_numbers(text: str) -> str:
    "`1.` and `2.` number the first pairs, unless the grids have dots and their heights agree with those as rows."
    top = rf"\A(?:(?:[^\n{INPUT}{ARROW}]*?{WORD}.*+|[{SKIP}{HEADING}])?\n)*+"
    first = re.match(rf"{top}(1\.\n[^{ARROW}]++){ARROW}([^{ARROW}]*?\n)(?:\n2\.\n|2\.\n{INPUT})", text)
    if not first or (len(first[1].split()) == len(first[2].split()) and re.search(r"(?m)^\.", text)):
        return text
    return re.sub(rf"({top}|\n\n)\d++\.(?=\n)|(?<=\n)\d++\.(?=\n{INPUT})", rf"\1{BREAK}", text)


def _could_be_a_row(above: str, line: str, below: str) -> bool:
    "A break could, if it is as wide as a row of symbols beside it. But `---` may stand right between two pairs."
    fit = [other for other in (above, below) if fits(line, other) and not re.fullmatch(r"\.*+\d[\d.]*+", other)]
    is_between_pairs = len(fit) == 2 or below.startswith((INPUT, HEADING, QUERY))
    return bool(fit) and " " not in line and not (line[0] in "-=" and is_between_pairs)


def _with_breaks(text: str, numbers: list[int]) -> str:
    "A line such as `---`, `2)` or `Try this:` parts two pairs, unless it is like the rows of their grids."
    lines = text.split("\n")
    breaks = {line for line in lines if re.fullmatch(_BREAK, line)}
    rows = [line for line in lines if line not in breaks and not re.search(rf"[\s,;|{MARKS}]", line)]
    signs = {(len(row), sign) for row in rows for sign in {*re.sub(r"-\d", "", row), "."}}

    def is_row(line: str) -> bool:
        between = text.split(f"\n{line}\n")[1:-1] if (len(line), ".") in signs else []
        return (len(line), line[-1]) in signs or any(ARROW not in part for part in between)

    breaks = {line for line in breaks if not is_row(line)}
    for number, above, line, below in zip(numbers, ["", *lines], lines, [*lines[1:], ""], strict=False):
        if line in breaks and not line[0].isdigit() and _could_be_a_row(above, line, below):
            advice = "put an empty line on each side of a break, or spaces between the cells of rows"
            raise AbductionError(f"line {number}: {quote(line)} could be a row or a break; {advice}")
    return "\n".join(BREAK if line in breaks else line for line in lines)


def undecorated(text: str, line: int) -> list[Line]:
    "The lines that say something, and the gaps between them. The text begins on that `line` of its file."
    numbers, lines = [], []
    for found in re.finditer(r".++\n?|\n++", text):
        numbers.append(line)
        lines.append(re.sub(rf"[^\S\t]|[{MARKS}]", " ", found[0].strip("\n")))
        line += found[0].count("\n")
        check_size(lines=len(lines) // 2)
    check_size(lines=sum(map(bool, lines)), characters=sum(map(len, lines)))
    is_quoted = all(re.fullmatch(r">(?:[^>]|(?<=[-=])>)*+|", line) for line in lines)
    text = "\n".join(line[is_quoted:].strip(" ") for line in lines)
    text = with_arrows(_table_as_pairs(_sub(r"^\t*+```++[\w{}.=\t -]*+$", "", text), numbers))
    text = without_comments(text, numbers, "#")
    text = without_comments(_sub(r"(?<=[^\s:/])// ", " // ", text), numbers, "//")
    text = _without_wrappers(_with_lists_joined(_with_blank_cells(text)))
    text = _with_breaks(_without_numbers(text), numbers)
    return [Line(*line) for line in zip(numbers, text.split("\n"), strict=False) if line[1] != SKIP]
