"""The HTML that episodes, solutions and hypotheses show when they end a cell. Its styles need no trusted notebook."""

from html import escape
from typing import Any

from abduction_tx.viz.colours import PALETTE, WRONG, ink
from abduction_tx.viz.sheets import Cell, Picture, Sheet, episode_sheet, solution_sheet


def _div(content: str, style: str = "") -> str:
    return f'<div style="{style}">{content}</div>'


def _cell(cell: Cell, letters: int) -> str:
    outline = f";outline:2px solid {WRONG};position:relative" if cell.wrong else ""
    if cell.shape == "word":
        return _div(escape(cell.text), f"padding:0 4px;font-size:13px;font-family:monospace{outline}")
    fill = f"background-color:{cell.colour};color:{ink(cell.colour)}"
    if cell.shape == "tile":
        lettering = f"font-size:14px;font-family:monospace;box-sizing:content-box;min-width:{letters}ch;white-space:pre"
        return _div(escape(cell.text), f"{fill};padding:4px 8px;{lettering};margin-right:1px{outline}")
    edge = "border-radius:50%;margin:0 2px" if cell.shape == "circle" else "outline:1px solid #555"
    return _div("×" if cell.wrong else "", f"{fill};width:1.2em;height:1.2em;{edge}")


def _picture(picture: Picture) -> str:
    longest = max([len(picture.rows), *map(len, picture.rows)])
    pixels = 7 if longest > (20 if len(picture.rows) > 1 else 56) else 11  # so that a large one fits the page
    style = f"display:flex;gap:1px;margin-top:1px;text-align:center;line-height:1.2;font-size:{pixels}px"
    labels = [cell.text for row in picture.rows for cell in row] if len(picture.rows) > 1 else []
    letters = max((len(label) + 2 * (not label.isascii()) for label in labels), default=1)  # for straight columns
    rows = ("".join(_cell(cell, letters) for cell in row) for row in picture.rows)
    return escape(picture.label) + "".join(_div(row, style) for row in rows)


def sheet_html(sheet: Sheet) -> str:
    parts = [_div(escape(text), "font-weight:bold") for text in (sheet.title, sheet.headline)]
    lines = ""
    for line in sheet.lines():
        column = f"display:table-cell;vertical-align:top;padding:{8 if line.opens else 0}px 10px 0 1px"
        label = _div(escape(line.label), f"{column};text-align:right;opacity:{1 if line.opens else 0.7}")
        lines += _div(label + "".join(_div(_picture(each), column) for each in line.pictures), "display:table-row")
    parts.append(_div(lines, "display:table;white-space:nowrap;font-size:12px;line-height:16px;margin-bottom:8px"))
    parts.append(_div(escape(" ".join(sheet.remarks))))
    parts += [_div(escape(warning), f"color:{WRONG}") for warning in sheet.warnings]
    return _div("".join(parts), "overflow-x:auto")


def episode_html(episode: Any) -> str:
    return sheet_html(episode_sheet(episode))


def solution_html(solution: Any) -> str:
    return sheet_html(solution_sheet(solution))


def mixture_html(mixture: Any) -> str:
    "A bar for each component's weight. Of a batch, the first mixture is drawn."
    *batch, components, width = mixture.vectors.shape
    weights = mixture.log_weights.detach().flatten()[:components].exp().nan_to_num().tolist()
    largest = max(weights, default=0) or 1
    first = f" (the first of a batch of shape {batch})" if batch else ""
    caption = f"A mixture of {components} vectors of width {width}{first}; the largest weight is {largest:.2g}."
    bar = f"width:16px;background-color:{PALETTE[0]}"
    bars = "".join(_div("", f"{bar};height:{1 + 47 * weight / largest:.0f}px") for weight in weights)
    return _div(caption) + _div(bars, "display:flex;align-items:flex-end;gap:0.1%;max-width:700px")
