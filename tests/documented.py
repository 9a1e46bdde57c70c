"""The puzzles that docs/files.md shows."""

import re
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/files.md"


def documented_puzzles():
    "Its blocks as they stand, and each pair that its section on typing quotes, with the line that makes it a puzzle."
    page = PAGE.read_text("utf-8").partition("## Limits")[0]
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page, re.M | re.S)
    puzzles = [text for language, text in blocks if language in ("", "json")]
    typed = page.partition("## Typed")[2].partition("\n## ")[0]
    for quoted in re.findall(r"`([^`\n]+)`", typed):
        given, arrow, result = quoted.partition(" -> ")
        if arrow and "?" in result:
            puzzles.append(f"{given} -> {given}\n{quoted}")
        elif arrow:
            puzzles.append(f"{quoted}\n{given} -> ?")
    assert len(puzzles) >= 7
    return puzzles
