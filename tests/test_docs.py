"""The examples in the docs run."""

import re
import shlex
from pathlib import Path

import pytest

from engine.settings import SETTINGS, label

ROOT = Path(__file__).parents[1]
TEXT = "\n".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])


@pytest.mark.parametrize("line", re.findall(r"(?m)^\$ hedgerow (.*)", TEXT))
def test_a_command(line, command):
    status, output, _ = command(*shlex.split(line))
    assert status == 0 and output.count("\n") > 3


@pytest.mark.parametrize("program", re.findall(r"(?s)```python\n(.*?)```", TEXT), ids=lambda _: "")
def test_a_program(program):
    assert "assert" in program
    exec(program, {})


def test_every_setting_is_documented():
    assert [name for name in SETTINGS if f"-{label(name)}" not in TEXT] == []
