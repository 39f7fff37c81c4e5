"""The manual against the code. `mkdocs build` checks the links between its pages."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer.main

from viewshift.cli.main import app
from viewshift.models.registry import objectives

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    pages = runpy.run_path(str(ROOT / "docs/reference/make.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if read(path) != text]
    assert not stale, "run python docs/reference/make.py"


def test_each_command_in_the_manual_has_real_options_and_settings():
    commands = typer.main.get_command(app).commands
    settings = {key for objective in objectives().values() for key in objective.settings.model_fields}
    text = "\n".join(map(read, PAGES)).replace("\\\n", "")
    code = "\n".join(block or span for block, span in re.findall(r"```(.*?)```|`(.*?)`", text, re.DOTALL))
    lines = re.findall(r"^viewshift ([a-z].*)", code, re.MULTILINE)
    assert len(lines) > 50
    for line in lines:
        name, *words = shlex.split(line, comments=True)
        command = commands[name].make_context(name, [], resilient_parsing=True).command
        options = {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= options, line
        assert set(re.findall(r"--set (\w+)=", line)) <= settings, line


def test_the_pages_that_the_readme_and_the_code_name_exist():
    sources = [path for folder in ("core", "app", "tests/benchmarks") for path in (ROOT / folder).rglob("*.py")]
    text = "\n".join(map(read, [ROOT / "README.md", ROOT / "run", *sources]))
    named = set(re.findall(r"(docs/[\w/-]+\.\w+)(?:#([\w-]+))?", text))
    assert len(named) > 10
    for page, anchor in named:
        assert (ROOT / page).is_file(), page
        if anchor:
            headings = re.findall("^#+ (.*)", read(ROOT / page), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_manual_shows_every_picture_of_the_gallery_and_no_other():
    shown = set(re.findall(r"gallery/(\S+?\.(?:png|gif))", "\n".join(map(read, PAGES))))
    assert shown == {path.name for path in (ROOT / "docs/gallery").iterdir() if path.suffix in (".png", ".gif")}


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_runs(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed and "nan" not in printed.lower().split()
