"""A solution as text, in colour or without, no wider than the terminal."""

import shutil
from io import StringIO
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from abduction_tx.viz.colours import ink
from abduction_tx.viz.sheets import ARROW, Cell, Picture, solution_sheet

_GAP = 3  # between columns


def _cell(cell: Cell, kind: str, colour: bool) -> Text:
    text = "->" if cell is ARROW else cell.text
    if kind == "grids":  # two characters make a square, and dots let the shapes stand out
        text = ". " if (text, cell.shape) == ("0", "square") and not colour else f"{text} "
    return Text(text, "" if cell.shape == "word" else f"{ink(cell.colour)} on {cell.colour}")


def _picture(picture: Picture, kind: str, colour: bool) -> Text:
    "Its label, its cells, and below them a ^ for each wrong one. A `Text` is never read as markup."
    packed = kind == "grids" or kind == "rows" and all(len(cell.text) == 1 for row in picture.rows for cell in row)
    space = Text("" if packed else " ")
    lines = [Text(picture.label)] if picture.label else []
    marks = [Text("mistakes")] if kind == "grids" else []
    drawn = [[_cell(cell, kind, colour) for cell in row] for row in picture.rows]
    widest = max((text.cell_len for texts in drawn for text in texts), default=0)
    for row, texts in zip(picture.rows, drawn, strict=True):
        for text in texts if kind == "grids" else ():  # so that labels stand in columns
            text.align("left", widest)
        lines.append(space.join(texts))
        signs = ["^" if cell.wrong else "." if kind == "grids" else "" for cell in row]
        marks.append(space.join(Text(sign.ljust(text.cell_len)) for sign, text in zip(signs, texts, strict=True)))
    wrong = any(cell.wrong for row in picture.rows for cell in row)
    return Text("\n").join(lines + marks if wrong else lines)


def solution_text(solution: Any, colour: bool = False) -> str:
    "The confidence, the puzzle with its predictions, and the remarks. ANSI colours if `colour`."
    columns, height = shutil.get_terminal_size((200, 10_000))  # the fallback is for a file or a pipe
    sheet = solution_sheet(solution)
    widest = max(len(row) for pair in sheet.pairs for picture in pair for row in picture.rows)
    lines = sheet.lines(across=max(1, columns // (max(2 * widest, len("prediction")) + _GAP)))
    table = Table.grid(padding=(int(sheet.kind == "grids"), _GAP, 0, 0), collapse_padding=False)
    if sheet.kind != "grids":
        table.add_column(justify="right", no_wrap=True)
    for _ in range(max(len(line.pictures) for line in lines)):
        table.add_column(overflow="fold")
    for line in lines:
        label = [Text(line.label)] if line.label else []
        table.add_row(*label, *(_picture(picture, sheet.kind, colour) for picture in line.pictures))
    page = StringIO()
    Console(file=page, width=columns, color_system="truecolor" if colour else None, force_jupyter=False).print(table)

    drawing = [line.rstrip() for line in page.getvalue().splitlines()]
    below = [*sheet.remarks, *sheet.warnings]
    if len(drawing + below) + 2 >= height:  # the confidence has scrolled out of sight
        below.insert(0, sheet.headline)
    return "\n".join([*filter(None, [sheet.title, sheet.headline]), *drawing, *below])
