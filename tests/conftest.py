import pytest


@pytest.fixture(autouse=True)
def large_terminal(monkeypatch):
    "What is printed fits itself to the terminal, so no test may depend on the one that runs it."
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("LINES", "10000")
