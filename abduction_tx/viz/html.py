"""The HTML that episodes, solutions and hypotheses show when they end a cell."""

from base64 import b64encode
from html import escape
from io import BytesIO
from itertools import zip_longest
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from abduction_tx.episodes import Episode
from abduction_tx.viz.colours import PALETTE, WRONG, ink
from abduction_tx.viz.layout import Block, Cell, Grid, Sheet, episode_sheet, solution_sheet

if TYPE_CHECKING:
    from abduction_tx.nvib.dirichlet import Mixture
    from abduction_tx.solutions import Solution

_INLINE = "display:inline-block;vertical-align:top"
_OUTLINE = f"outline:2px solid {WRONG};position:relative"
_BORDER = "border:1px solid #555;margin-right:-1px"


def _span(content: str, *styles: str, title: str = "") -> str:
    tooltip = f' title="{title}"' if title else ""
    return f'<span{tooltip} style="{";".join([_INLINE, *styles])}">{content}</span>'


def _cell_html(cell: Cell, size: int) -> str:
    text = escape(cell.text)
    outline = [_OUTLINE] if cell.wrong else []
    if cell.shape in ("word", "note"):
        font = "opacity:0.7" if cell.shape == "note" else "font-family:monospace"
        return _span(text, "padding:0 4px;font-size:13px", font, *outline)
    fill = f"height:{size}px;background-color:{cell.colour}"
    if cell.shape == "number" or cell.wrong:
        fill += f";color:{ink(cell.colour)}"
    if cell.shape == "number":
        return _span(text, f"min-width:{size}px", fill, _BORDER, *outline)
    cross = "×" if cell.wrong else ""
    if cell.shape == "circle":
        return _span(cross, f"width:{size}px", fill, "border-radius:50%;margin:0 2px", title=text)
    return _span(cross, f"width:{size}px", fill, _BORDER)


def _width(block: Block, size: int) -> int:
    "About how many pixels a block takes."
    width = 0
    for cell in block:
        if cell.shape in ("word", "note"):
            width += 8 * len(cell.text) + 8
        else:
            width += size + (4 if cell.shape == "circle" else 1)
    return width


def _lines_html(sheet: Sheet) -> str:
    "Blocks are aligned in columns."
    size = sheet.look.pixels
    if any(len(block) > 56 for line in sheet.lines for block in line.blocks):
        size = 8  # so that a long row fits the page
    columns = zip_longest(*(line.blocks for line in sheet.lines), fillvalue=())
    widths = [max(_width(block, size) for block in column) + 14 for column in columns]
    margin = 7 * max((len(line.label) for line in sheet.lines), default=0) + 6

    parts = []
    for line in sheet.lines:
        faint = [] if line.opens else ["opacity:0.7"]
        row = _span(escape(line.label), f"width:{margin}px;margin-right:8px;text-align:right;font-size:12px", *faint)
        for block, width in zip(line.blocks, widths, strict=False):
            cells = "".join(_cell_html(cell, size) for cell in block)
            row += _span(_span(cells, "text-align:center"), f"min-width:{width}px")
        gap = round(sheet.look.gap * size) if line.opens else 0
        style = f"white-space:nowrap;margin-top:{1 + gap}px;line-height:{size}px;font-size:{min(size, 15)}px"
        parts.append(f'<div style="{style}">{row}</div>')
    return "".join(parts)


_SHARPNESS = 2  # pixels of the picture to one of the page


def _grid_png(grid: Grid, size: int) -> bytes:
    picture = Image.new("RGBA", (grid.width * size + _SHARPNESS, len(grid.rows) * size + _SHARPNESS))
    pen = ImageDraw.Draw(picture)
    inset = size // 4
    for row, block in enumerate(grid.rows):
        for column, cell in enumerate(block):
            left = column * size
            top = row * size
            right = left + size + _SHARPNESS - 1
            bottom = top + size + _SHARPNESS - 1
            pen.rectangle((left, top, right, bottom), cell.colour, "#555555", _SHARPNESS)
            if cell.shape != "square":
                pen.text((left + inset, top), cell.text, ink(cell.colour), font_size=0.7 * size)
            if cell.wrong:
                pen.line((left + inset, top + inset, right - inset, bottom - inset), ink(cell.colour), _SHARPNESS)
                pen.line((left + inset, bottom - inset, right - inset, top + inset), ink(cell.colour), _SHARPNESS)
    png = BytesIO()
    picture.save(png, "png")
    return png.getvalue()


def _grid_html(grid: Grid, size: int) -> str:
    source = "data:image/png;base64," + b64encode(_grid_png(grid, size * _SHARPNESS)).decode()
    digits = " / ".join(" ".join(cell.text for cell in row) for row in grid.rows)
    picture = f'<img src="{source}" alt="{escape(digits)}" width="{grid.width * size + 1}" style="margin:0">'
    label = f'<div style="font-size:12px;line-height:18px">{escape(grid.label)}</div>'
    return _span(label + picture, "margin:4px 8px 0 0")


def _bands_html(sheet: Sheet) -> str:
    longest = max(max(grid.width, len(grid.rows)) for band in sheet.bands for grid in band)
    size = max(7, min(sheet.look.pixels, 200 // longest))
    pairs = ["".join(_grid_html(grid, size) for grid in band) for band in sheet.bands]
    return "".join(_span(pair, "margin:0 24px 6px 0") for pair in pairs)


def sheet_html(sheet: Sheet) -> str:
    "Any sheet."
    parts = [f"<div><b>{escape(line)}</b></div>" for line in (sheet.title, sheet.headline) if line]
    parts.append(_bands_html(sheet) if sheet.bands else _lines_html(sheet))
    if sheet.remarks:
        parts.append(f'<div style="margin-top:8px">{escape(" ".join(sheet.remarks))}</div>')
    for warning in sheet.warnings:
        parts.append(f'<div style="color:{WRONG}">{escape(warning)}</div>')
    return f'<div style="overflow-x:auto;padding:2px 2px 6px">{"".join(parts)}</div>'


def episode_html(episode: Episode) -> str:
    "The examples and the queries."
    return sheet_html(episode_sheet(episode))


def solution_html(solution: "Solution") -> str:
    "The confidence, the episode with its predictions and wrong cells marked, and the remarks and warnings."
    return sheet_html(solution_sheet(solution))


def mixture_html(mixture: "Mixture") -> str:
    "A bar for each component's weight. Of a batch, the first mixture is drawn."
    *batch, components, width = mixture.vectors.shape
    caption = f"A mixture of {components} vectors of width {width}"
    if batch:
        caption += f" (the first of a batch of shape {batch})"
    log_weights = mixture.log_weights.detach().flatten()[:components]
    weights = log_weights.exp().nan_to_num().tolist()
    largest = max(weights, default=0) or 1
    room = 700 // max(components, 1)  # pixels for each bar and its gap
    thickness = max(1, min(16, room - 1))
    bars = "".join(
        f'<span title="{weight:.3g}" style="display:inline-block;width:{thickness}px;margin-right:1px;'
        f'height:{1 + 47 * weight / largest:.0f}px;background-color:{PALETTE[0]}"></span>'
        for weight in weights
    )
    return f"<div><div>{caption}; the largest weight is {largest:.2g}.</div><div>{bars}</div></div>"
