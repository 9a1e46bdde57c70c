"""The manual's tables are those of the records, and every record names a command that exists."""

import re
import runpy
import shlex
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from abduction_tx import load
from abduction_tx.cli import _parser
from abduction_tx.cli.options import SEARCH_FLAGS, given
from abduction_tx.experiments.plan import EXPERIMENTS
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS

ROOT = Path(__file__).parent.parent
GENERATED = re.compile(r"<!-- table: (\S+) -->.*?<!-- end of table -->", re.S)
tables = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/tables.py")))


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.name)
def test_tables_equal_their_records(page):
    assert page.read_text("utf-8") == tables.refreshed(page), "run `python docs/tables.py`"


def test_every_table_is_shown_and_no_score_is_typed_into_a_table():
    texts = [page.read_text("utf-8") for page in tables.PAGES]
    assert {name for text in texts for name in GENERATED.findall(text)} == set(tables.TABLES)
    typed = GENERATED.sub("", "\n".join(texts))
    assert not re.findall(r"\| [\d.]+(?:%| ±)[\d.%± ]* \|", typed)


def test_a_wrong_figure_is_rewritten_and_the_prose_is_kept(tmp_path):
    right = (ROOT / "docs/results.md").read_text("utf-8")
    page = tmp_path / "docs" / "results.md"
    page.parent.mkdir()
    page.write_text(right.replace("% ± ", "1% ± "), "utf-8")
    assert tables.refreshed(page) == right != page.read_text("utf-8")


@pytest.mark.parametrize(("name", "message"), [("nothing", "no table 'nothing'"), ("speed", "has no end")])
def test_a_bad_marker_is_named(tmp_path, name, message):
    page = tmp_path / "page.md"
    page.write_text(f"<!-- table: {name} -->\nMy prose.\n<!-- table: tpr -->\n<!-- end of table -->\n", "utf-8")
    with pytest.raises(SystemExit, match=message):
        tables.refreshed(page)


def test_every_records_command_still_parses():
    commands = {read_record(path)["command"] for path in (ROOT / "results").rglob("*.json")}
    assert len(commands) > 50
    parser, model = _parser(), cache(load)
    for command in sorted(commands):
        program, *words = shlex.split(command.replace("python -m abduction_tx", "abduction-tx"))
        if program == "python":
            assert words[0].startswith("benchmarks/") and (ROOT / words[0]).is_file(), command
            continue
        assert program == "abduction-tx", command
        options = parser.parse_args(words)
        if words[0] == "reproduce":
            assert set(options.experiments) <= {*EXPERIMENTS, "gpu"}, command
        if words[0] == "evaluate":  # the search refuses an option that it does not read
            name = options.model if options.model in SHIPPED_MODELS else "arc"  # which has every search
            model(name).solver(**given(options, SEARCH_FLAGS))
