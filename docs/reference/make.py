"""Write the reference pages beside this file from the code. A test fails while one of them is out of date."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import tomli_w
import typer.main
from pydantic.fields import FieldInfo

import viewshift
from viewshift.cli.main import app
from viewshift.data.measure_names import MEASURES
from viewshift.geometry.layouts import LAYOUTS
from viewshift.models.registry import objectives

HERE = Path(__file__).parent

# The modules whose docstrings make up methods.md, by heading.
METHODS = {
    "People, ghosts and lost joints": "data.tracking",
    "Converted data sets": "data.formats.converted",
    "Several files for one clip": "data.discovery.duplicates",
    "Splits": "data.splits",
    "Copies of training clips": "evaluation.leakage",
    "Arrays": "data.formats.array_files",
    "Tables": "data.formats.table_columns",
    "JSON": "data.formats.pose_json",
    "Frames and times": "data.formats.body_rows",
    "Names and folders": "data.discovery.clip_names",
    "Auto-detection": "data.autodetect.detection",
    "Files that are read together": "data.autodetect.clip_groups",
    "Skin markers": "data.formats.skin_markers",
    "Importing from a repository": "models.external.classifiers.repository",
    "Classifiers' conventions": "models.external.classifiers.conventions",
    "The imported file": "models.external.classifiers.onnx_file",
    "Score pickles": "models.external.score_pickles",
    "Starting from another model": "training.warm_start",
    "The body-parts network": "models.body_parts.network",
    "The scene-flow solver": "sceneflow.solver.primal_dual",
    "Registering colour": "sceneflow.registration",
    "Prepared clips": "sceneflow.prepared",
    "Placing real cameras": "sceneflow.camera_placement",
}


def prose(text: str | None) -> str:
    """Make Markdown of a docstring or a help text. A section such as "Args:" becomes a list."""
    blocks = []
    for block in inspect.cleandoc(text or "").split("\n\n"):
        heading, _, body = block.partition("\n")
        if re.fullmatch(r"\w+:", heading) and body.startswith("    "):
            items = [" ".join(item.split()) for item in re.split(r"\n(?=    \S)", body)]
            block = f"{heading}\n\n" + "\n".join("- " + re.sub(r"^([\w*]+):", r"`\1`:", item) for item in items)
        blocks.append(block if block.startswith("    ") else _escaped(block))
    return "\n\n".join(blocks)


def _escaped(text: str) -> str:
    """Keep a placeholder such as <clip> from being taken for HTML. Code spans need no help."""
    return re.sub(r"`[^`]*`|<", lambda match: "&lt;" if match[0] == "<" else match[0], text)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(" ".join(cell.split()) for cell in line) + " |" for line in lines)


def commands() -> Iterator[str]:
    yield "# Commands and options"
    yield "`viewshift COMMAND --help` prints the same. [Scripting](../commands.md) says what all commands share."
    group: Any = typer.main.get_command(app)
    yield from _command("viewshift", group)
    for name, listed in group.commands.items():
        # An export command gets its options only when it is chosen.
        yield from _command(f"viewshift {name}", listed.make_context(name, [], resilient_parsing=True).command)
    yield "## Measures in a filter"
    yield "A [filter](../window.md#finding-clips) can compare or sort by these."
    rows = [
        [", ".join(f"`{name}={word}`" for word in measure.words) or f"`{name}`", measure.about, measure.needs]
        for name, measure in MEASURES.items()
    ]
    yield table(["Measure", "Meaning", "Needs"], rows)


def _command(name: str, command: Any) -> Iterator[str]:
    context = typer.Context(command)
    rows, required = [], []
    for parameter in command.params:
        spelled, meaning = parameter.get_help_record(context)
        spelled = parameter.metavar if parameter.param_type_name == "argument" else spelled
        spelled = re.sub(r"<(\w+)[ \w]*>", lambda match: match[1].upper(), spelled).replace("<", "").replace(">", "")
        rows.append([", ".join(f"`{part}`" for part in spelled.split("|")), prose(meaning)])
        if parameter.required:
            required.append(spelled.replace("-o, --out", "-o"))
    yield f"## {name}"
    yield f"```\n{' '.join([name, *required])} [OPTIONS]\n```"
    yield prose(command.help)
    yield table(["Option", "Meaning"], rows)


def settings() -> Iterator[str]:
    yield "# Training settings"
    yield (
        "Give these to [`train`](../training.md) as `--set key=value`, or in a TOML file. The defaults are those of a "
        "file that extends no preset; each [preset](#presets) changes some."
    )
    kinds = {name: objective.settings for name, objective in objectives().items()}
    sections: dict[tuple[str, ...], dict[str, FieldInfo]] = {}
    for kind in kinds.values():
        for key, field in kind.model_fields.items():
            alike = tuple(name for name, other in kinds.items() if _describes(other.model_fields.get(key), field))
            if key != "model":
                sections.setdefault(alike, {})[key] = field
    yield "The key `model` chooses the kind of network: " + ", ".join(f"`{name}`" for name in kinds) + "."
    for names, fields in sections.items():
        yield "## Every model" if len(names) == len(kinds) else f"## For {', '.join(names)}"
        yield table(["Setting", "Default", "Meaning"], map(_setting, fields, fields.values()))
    yield "## Presets"
    for preset in sorted(files("viewshift_assets").joinpath("presets").iterdir(), key=lambda file: file.name[:-5]):
        text = preset.read_text(encoding="utf-8")
        yield f"### {preset.name.removesuffix('.toml')}\n\n```toml\n{text}```"


def _describes(one: FieldInfo | None, other: FieldInfo) -> bool:
    return one is not None and one.description == other.description


def _setting(key: str, field: FieldInfo) -> list[str]:
    default = tomli_w.dumps({"x": field.default}).removeprefix("x = ").strip().strip('"')
    meaning = prose(field.description)
    if get_origin(field.annotation) is Literal:
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in get_args(field.annotation)) + "."
    return [f"`{key}`", f"`{default}`" if default else "none", meaning]


def python() -> Iterator[str]:
    yield "# Python reference"
    yield "All of these are in the package `viewshift`. [Python and notebooks](../api.md) shows them in use."
    yield "In the signatures, a `Place` is a path, as text or as a `Path`."
    for name in sorted(viewshift.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(viewshift, name)
        if inspect.isfunction(thing):
            yield f"## {name}\n\n```python\n{_signature(name, thing)}\n```\n\n{prose(thing.__doc__)}"
        elif inspect.isclass(thing):
            yield f"## {name}\n\n{prose(thing.__doc__)}"
            yield from _members(thing)


def _signature(name: str, function: Any) -> str:
    """Spell a signature as the source does, which is the same under every version of Python."""
    node: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg) and isinstance(argument.annotation, ast.Constant):
            argument.annotation = ast.Name(str(argument.annotation.value))  # without its quotes
    parts = re.split(r", (?![^[]*])", ast.unparse(node.args).removeprefix("self").removeprefix(", "))
    returns = ast.unparse(node.returns).strip("'")
    line = f"{name}({', '.join(parts)}) -> {returns}"
    return line if len(line) < 100 else f"{name}(\n    " + ",\n    ".join(parts) + f",\n) -> {returns}"


def _members(kind: type) -> Iterator[str]:
    """Describe the methods and properties that have a docstring."""
    for name, member in vars(kind).items():
        function = getattr(member, "fget", None) or getattr(member, "func", None) or getattr(kind, name)
        if not name.startswith("_") and inspect.isfunction(function) and function.__doc__:
            yield f"### {kind.__name__}.{name}"
            if callable(member):
                yield f"```python\n{_signature(name, function)}\n```"
            yield prose(function.__doc__)


def joints() -> Iterator[str]:
    yield "# Joints of each layout"
    yield "Each joint stands after its index in an array. [Joint layouts](../layouts.md) says where these are from."
    for layout in LAYOUTS.values():
        yield f"## {layout.name}"
        yield "Joints: " + ", ".join(f"{index} {name}" for index, name in enumerate(layout.joints)) + "."


def methods() -> Iterator[str]:
    yield "# Rules and methods in detail"
    yield "Look here when you need to know exactly what was done. Each section is the docstring of the named module."
    for heading, module in METHODS.items():
        yield f"## {heading}\n\n`viewshift.{module}`\n\n{prose(import_module(f'viewshift.{module}').__doc__)}"


def pages() -> dict[Path, str]:
    notice = "<!-- Written by docs/reference/make.py. Change the code, then run that. -->"
    return {
        HERE / f"{page.__name__}.md": "\n\n".join([notice, *page()]) + "\n"
        for page in (commands, settings, python, joints, methods)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
