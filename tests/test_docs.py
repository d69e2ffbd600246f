"""The examples in the docs run."""

import re
import shlex
from pathlib import Path

import pytest

from engine.settings import SETTINGS, label

ROOT = Path(__file__).parents[1]
TEXT = "\n".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])


@pytest.mark.parametrize("session", re.findall(r"(?s)```console\n(.*?)```", TEXT), ids=lambda text: text.split("\n")[0])
def test_the_commands(session, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in session.splitlines():
        status, output, errors = command(*shlex.split(line.removeprefix("$ hedgerow ")))
        assert status == 0 and (output.count("\n") > 3 or "Wrote" in errors), line


@pytest.mark.parametrize("program", re.findall(r"(?s)```python\n(.*?)```", TEXT), ids=lambda _: "")
def test_a_program(program):
    assert "assert" in program
    exec(program, {})


def test_every_setting_is_documented():
    assert [name for name in SETTINGS if f"-{label(name)}" not in TEXT] == []


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, heading in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.is_file(), (page, file)
            assert not heading or f"# {heading.replace('-', ' ')}" in target.read_text(
                encoding="utf-8"
            ).lower().replace("-", " ")
