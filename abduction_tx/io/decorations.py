"""From typed text to lines that hold only labels, arrows and items."""

# A sign is a decoration only if the puzzle does not use it as a symbol, so each step looks at the whole text. Each
# keeps the number of lines.

import csv
import re

from abduction_tx.errors import AbductionError
from abduction_tx.io.lines import Line, check_size

ARROW = "\ue000"  # stands for the arrow of a pair, or for `Output:`
BREAK = "\ue001"  # for a line that parts two pairs
SKIP = "\ue002"  # for a line that says nothing, and leaves no gap

LETTER = r"[^\W\d_]"
WORD = LETTER * 2
NUMBER = r"(?:\(?(?:\d++|[a-z]|[ivx]++)\.?\)|(?:\d++|[a-z]|[ivx]++)\.|#?\d++:|#\d++|\[\d++\])"
BULLET = r"(?:[-*+>–—•◦‣⁃·∙▪▫■●○\uf0b7](?=\s)|•)"
PREFIX = rf"(?:(?:{NUMBER}|{BULLET})[ \t]*+){{0,3}}"
COLON = r"(?: grid)?[ \t]*+#?\d*+ *+(?:\*\*[:：]|[:：](?:\*\*)?)"

_USUAL = r"<?[-=~–—−－＝]{1,9}+ ?[>＞]++\ufe0f?"
_DRAWN = r"[-=–—]{0,9}+[→⟶⇒➔➜]\ufe0f?"
_RARE = "[↔↝↠↣↦↪⇀⇁⇉⇛⇝⇢⇥⇨⇾⟹⟼⟿▶▸►➙➛➝-➤➨⭢⮕￫🡒🡢🡪👉]\ufe0f?"
_ARROWS = [r"(?<!\S)->(?!\S)", rf"(?<!\S)\|?{_USUAL}(?!\S)", _USUAL, _DRAWN, _RARE]
_OUTPUT = rf"(?im)(?:^{PREFIX}|[,;|]?[ \t])(?:\*\*)?(?:(?:expected |test )?out(?:put)?|answer){COLON}"


def _table_as_pairs(text: str) -> str:
    "Below a header that names an input and an output column, each line is a pair."
    header = re.search(r'(?im)^(?:.{0,40}[|,;\t])?[ *"]*+inputs?[ *"]*+([|,;\t]|->|→)[ *"]*+outputs?\b[^:\n]*+$', text)
    if not header:
        return text
    names = [name.strip(' *"').lower()[:5] for name in header[0].split(header[1])]
    lines = text[header.end() :].split("\n")
    for number, line in enumerate(lines if header[1] in "|,;\t" else []):
        cells = next(csv.reader([line[:100_000]], delimiter=header[1], skipinitialspace=True))
        if re.fullmatch(r"[-:| ]++", line):
            lines[number] = SKIP
        elif len(cells) == len(names) and len(line) <= 100_000:
            lines[number] = f"{cells[names.index('input')]} -> {cells[names.index('outpu')]}".strip()
    return text[: header.start()] + SKIP + "\n".join(lines)


def _with_colons(text: str) -> str:
    "`Input` and `Output` need no colon, nor to lose a Markdown heading's `#`, if the puzzle is laid out by them."
    text = re.sub(r"(?im)^#++ (?=(?:in|out)put[ \d:]*+$)|^##++ (?=(?:test|query)(?: input)?[ \d:]*+$)", "", text)
    start = rf"^{PREFIX}(?:\*\*)?(?:test )?"
    if len(re.findall(rf"(?im){start}(?:in|out)put\b(?! ?[-=]>)", text)) < 2:
        return text
    number = r"(?: \d++$)?+" if re.search(r"(?im)^\W{0,9}input \d++\n(?!\W*+output)", text) else ""
    return re.sub(rf"(?im)(?:{start}(?:in|out)|(?<= )out)put{number}(?:\*\*)?+(?!{COLON}|\S)", r"\g<0>:", text)


def with_arrows(text: str) -> str:
    "A line's arrow is the most usual one that it has. Where `->` or `Output:` begins a line, others are symbols."
    text = re.sub(_OUTPUT, f" {ARROW}", text)
    arrows = _ARROWS[:3] if re.search(rf"(?m)^ ?(?:{ARROW}|{_USUAL})", text) else _ARROWS
    lines = []
    for line in text.split("\n"):
        given, label, rest = line.partition(ARROW)
        arrow = next((arrow for arrow in arrows if re.search(arrow, given)), None)
        lines.append((re.sub(arrow, ARROW, given) if arrow else given) + label + rest)
    return re.sub(rf"{ARROW} *+{ARROW}", ARROW, "\n".join(lines))


def fits(row: str, other: str) -> bool:
    "Could these be rows of one grid? Words fit only among words."
    cells, others = (re.split(r"[\s,;|]++", line.strip()) for line in (row, other))
    is_as_wide = len(cells) == len(others) and (len(cells) > 1 or len(row) == len(other))
    is_row = not re.search(rf"(?i)^\s*+(?:#|//|example|test|query)|[:{ARROW}]", other)
    return is_as_wide and is_row and bool(re.search(WORD, other) or not re.search(WORD, row))


def _without_comments(text: str, sign: str) -> str:
    "If the sign also stands where no comment could, it is a symbol, and opens a comment only before plain prose."
    comment = rf"(?<!\S){sign}.*"
    prose = rf"(?<!\S){sign}[#/]*+ ++(?:\w++[.:)]? ++)?\W?{WORD}.*"
    lines = text.split("\n")
    around = zip(["", *lines], lines, [*lines[1:], ""], strict=False)
    rows = {line for above, line, below in around if sign in line and (fits(line, above) or fits(line, below))}
    symbols = [
        rf"^[^{sign}\n]++(?<=\S){sign}",  # inside a word
        rf"^\s?[^\s{sign}{ARROW}][^{ARROW}{sign}\n]*+{sign}[^{ARROW}\n]*+{ARROW}",  # inside an input
        rf"^[^{sign}\n]*?[:{ARROW}] ?{sign}(?! {WORD})",  # at the start of an item
        rf"^[^{sign}\n]++(?<=\S\s){sign}(?! \d$)(?:[ \t]\w\b|[^\w\n])*+$",  # before single cells only
        rf"^(?=.*{ARROW})(?:[^\w\n]*+|{sign}.*{sign})$",  # in a pair that has no word, or ends in it
    ]
    if "?" not in re.sub(comment, "", text):
        symbols.append(rf"^{sign}(?!{sign}* {WORD})[^\n{ARROW}]*+{ARROW} *+\?")  # the only query
    is_symbol = re.search("(?m)" + "|".join(symbols), text) or any(not re.search(prose, row) for row in rows)
    for number, line in enumerate(lines):
        code = re.sub(prose if is_symbol else comment, "", line)
        if code != line and not (is_symbol and (re.search(WORD, code) or (number and line in rows))):
            lines[number] = code.rstrip(" ") if code.strip() else SKIP
    return "\n".join(lines)


def _with_blank_cells(text: str) -> str:
    "Tabs stay if they part cells of which some are empty, as a spreadsheet copies them. Otherwise they are spaces."
    tight = re.sub(rf"(?m)\t?({ARROW}|^[\w ]++:|\?)\t?", r"\1", text)  # these have a cell to themselves
    rows = [row for row in tight.split("\n") if "\t" in row]
    cells = {cell.strip(" ?") for row in rows for cell in re.split(rf"^[\w ]++:|[\t{ARROW}]", row)}
    are_parted = re.search(rf"[^\s{ARROW}:]\t++[^\s{ARROW}]", tight) or all(len(cell) < 2 for cell in cells)
    inside = any(re.search(rf"\t *+[\t{ARROW}]|[:{ARROW}] *+\t", row.strip().strip(ARROW)) for row in rows)
    margins = {(len(row) - len(row.lstrip("\t")), len(row) - len(row.rstrip("\t"))) for row in rows}
    if are_parted and (inside or (len(margins) > 1 and not cells & {"0", "."})):
        return tight.replace("?", "? ")
    return "\n".join(line.replace("\t", " ").strip() for line in text.split("\n"))


def _with_lists_joined(text: str) -> str:
    "A list in square brackets may be wrapped over lines."
    lines = text.split("\n")
    start = depth = arrows = 0
    for number, line in enumerate(lines):
        if depth > 0 and arrows + line.count(ARROW) < 2 and not re.match(rf" ?{ARROW}|[\w *]++:|$", line):
            lines[start], lines[number] = f"{lines[start]} {line.strip(SKIP)}", SKIP
        else:
            start, depth, arrows = number, 0, 0
        depth += line.count("[") - line.count("]")
        arrows += line.count(ARROW)
    return "\n".join(lines)


def _with_breaks(text: str, numbers: list[int]) -> str:
    "A line such as `---` or `2.` parts two pairs, unless it is a row of their grids."
    lines = text.split("\n")
    breaks = {line for line in lines if re.fullmatch(r"([-=*_~—─])\1{2,}+|\(?\d++[.):]", line)}
    rows = [line for line in lines if line not in breaks and not re.search(rf"[\s,;|:{ARROW}]", line)]
    signs = {(len(row), sign) for row in rows for sign in {*re.sub(r"-\d", "", row), ""}}
    numbered = re.search(rf"(?s)\A\D*+(1\.\n[^{ARROW}]++){ARROW}(.*?\n)\n2\.\n", text)
    counts_up = numbered and len(numbered[1].split()) != len(numbered[2].split())
    if counts_up and (2, ".") in signs and len(lines[lines.index("1.") + 1]) == 2:
        raise AbductionError(f"line {numbers[lines.index('1.')]}: is '1.' a heading or a row? Write 1) or 10")

    def is_row(line: str) -> bool:
        if line.endswith("."):
            return (len(line), "") in signs and not counts_up
        within_a_pair = any(ARROW not in part for part in text.split(f"\n{line}\n")[1:-1])
        return (len(line), line[-1]) in signs or ((len(line), "") in signs and within_a_pair)

    breaks = {line for line in breaks if not is_row(line)}
    return "\n".join(BREAK if line in breaks else line for line in lines)


def _without_wrappers(text: str) -> str:
    "Python's `array(...)` goes, and quotes around a whole line, and a comma or semicolon that can only end one."
    text = re.sub(r"\b(?:\w++\.)?(?:u?int|float)\d++\(([-\d.]++)\)", r"\1", text)
    text = re.sub(
        r"\b(?:\w++\.)?(?:[aA]rray|[tT]ensor)\((\[[^()]*\])(?:, ++(?:dtype|device)=[^()\n]*+)?\)", r"\1", text
    )
    text = re.sub(rf"(?im)^({PREFIX})(`++|(?:\*\*|\")(?=[^*\"\n]*?{ARROW}))((?:(?!\2).)++)\2,?$", r"\1\3", text)
    are_numbers = re.search(r"\d", text) and not re.search(LETTER, re.sub(r"(?m)^.*:", "", text))
    for sign in ",;":
        parts_cells = re.search(rf"(?m)^{sign}|{sign}(?:\S| *+[{sign}{ARROW}])", text)
        if re.search(rf"(?m)\?{sign}$", text) or (are_numbers and not parts_cells):
            text = re.sub(rf"(?m) ?{sign}$", "", text)
    return text


def undecorated(text: str, first_line: int) -> list[Line]:
    "The lines that say something, and the gaps between them."
    numbers, lines, end = [], [], 0
    for found in re.finditer(r"(?m)^.++\n?|^\n++", text):
        first_line += text.count("\n", end, found.start())
        numbers.append(first_line)
        lines.append(re.sub(r"[^\S\t]", " ", found[0].strip("\n")))
        end = found.start()
        check_size(lines=len(lines) // 2)
    check_size(lines=sum(map(bool, lines)), characters=sum(map(len, lines)))
    if all(re.fullmatch(r">(?:[^>]|(?<=[-=])>)*+|", line) for line in lines):  # a quotation
        lines = [line[1:] for line in lines]
    text = re.sub(r"(?m)^\t*+```++[\w{}.=\t -]*+$", "", "\n".join(line.strip(" ") for line in lines))
    text = with_arrows(_with_colons(_table_as_pairs(text)))
    text = _without_comments(re.sub(r"(?<=[^\s:/])// ", " // ", _without_comments(text, "#")), "//")
    text = _with_breaks(_without_wrappers(_with_lists_joined(_with_blank_cells(text))), numbers)
    return [Line(*line) for line in zip(numbers, text.split("\n"), strict=False) if line[1] != SKIP]
