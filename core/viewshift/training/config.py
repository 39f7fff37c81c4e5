"""Reading the settings of a run: a preset or a TOML file, with `key=value` changes on top."""

import os
import re
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from viewshift.data.formats.registry import dataset_keys
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.models.card import bundled
from viewshift.models.registry import Objective, objectives
from viewshift.training.settings import VERSION, Settings
from viewshift_assets import ROOT

PRESETS = ROOT / "presets"
_LONGEST_NAME = 48
_OTHER_NAMES = {"learning_rate": "lr", "ema": "average"}  # what users may call a setting


def presets() -> dict[str, Path]:
    """List the presets by name. Each is a TOML file in the assets' folder."""
    return {path.stem: path for path in sorted(PRESETS.glob("*.toml"), key=lambda path: path.stem)}


def read_preset(preset: str) -> dict[str, Any]:
    """Read a preset or a TOML file as it is written, on top of the preset that it `extends`."""
    table = own_table(preset)
    parent = table.pop("extends", None)
    if parent is None:
        return table
    if str(parent).lower() not in presets():
        raise BadFile(preset, f"extends {parent!r}, which is not a preset ({', '.join(presets())})")
    base = read_preset(parent.lower())
    # What a file says itself beats what its parent says for one data set.
    said = set(table)
    if said & {"epochs", "steps"}:
        said |= {"epochs", "steps"}
    merged = {}
    for name in base["for"] | table["for"]:
        inherited = {key: value for key, value in base["for"].get(name, {}).items() if key not in said}
        merged[name] = _over(inherited, table["for"].get(name, {}))
    return _over(base, table) | {"for": merged}


def own_table(preset: str) -> dict[str, Any]:
    """Read what a preset or a TOML file says itself, without the preset that it extends."""
    path = presets().get(preset, typed_path(preset))
    if not path.is_file():
        raise BadFile(preset, f"no such file, and not a preset ({', '.join(presets())})")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadFile(path, f"not TOML: {error}") from None
    table["for"] = _named_tables(path, table.get("for", {}))
    if table.get("version") in (1, 2):
        table.setdefault("split_rule", 1)
    elif "version" in table:
        for key in _model_path_keys():
            if _is_path(table.get(key)):
                table[key] = os.path.normpath(path.resolve().parent / typed_path(table[key]))
    return table


def _named_tables(path: Path, tables: object) -> dict[str, dict[str, Any]]:
    """Check the `[for.NAME]` tables of a file, and give them by their names in lower case."""
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise BadFile(path, "'for' must hold one table for each data set, as in [for.sbu]")
    modes = dict.fromkeys(mode for objective in objectives().values() for mode in objective.settings.MODES)
    known = (*dataset_keys(), *modes)
    named = {}
    for name, table in tables.items():
        if name.lower() not in known:
            raise BadFile(path, f"[for.{name}] names no data set or mode; there are {', '.join(known)}")
        if name.lower() in named:
            raise BadFile(path, f"has [for.{name.lower()}] twice; join the two")
        named[name.lower()] = table
    return named


def _over(values: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Replace values by later ones. Later `epochs` also end earlier `steps`, which would override them."""
    ended = {"steps": 0} if "epochs" in later else {}
    return {**values, **ended, **later}


def load_settings(preset: str, changes: Sequence[str], dataset: str) -> Settings:
    """Give all that a run is made with, including the settings that a model which it starts from decides."""
    return own_settings(preset, changes, dataset).completed(parse_changes(changes).keys(), preset)


def own_settings(preset: str, changes: Sequence[str], dataset: str) -> Settings:
    """Give a preset's settings for one data set (a DataSet.key) and for their mode, with the `key=value` changes."""
    table = read_preset(preset)
    tables = table.pop("for")
    changed = parse_changes(changes)
    values = _over(table, tables.get(dataset, {}))
    kind = _objective_named(values | changed, preset).settings
    if kind.MODES:
        mode = (values | changed).get("mode", kind.model_fields["mode"].default)
        values = _over(values, tables.get(str(mode).lower(), {}))
    settings = validated(_over(values, changed), preset)
    for name, other in tables.items():  # a mistake in a table that is not for this run is a mistake all the same
        if name not in (*dataset_keys(), *kind.MODES):
            raise UserError(f"{preset}: [for.{name}] is for a classifier, and this model is {settings.model}")
        validated({"model": settings.model} | other, f"{preset}, [for.{name}]")
    return settings


def preset_objective(preset: str, changes: Sequence[str] = ()) -> Objective:
    """Find the objective that a preset trains, with those `key=value` changes."""
    return _objective_named(read_preset(preset) | parse_changes(changes), preset)


def _objective_named(values: Mapping[str, Any], origin: str) -> Objective:
    known = objectives()
    name = values.get("model", next(iter(known)))
    if str(name).lower() not in known:
        raise UserError(f"{origin}: model is {name!r}, but must be {' or '.join(known)}")
    return known[str(name).lower()]


def no_effect_warnings(settings: Settings, changes: Sequence[str]) -> list[str]:
    """Warn of each change that does nothing under these settings, unless a later change is what switched it off."""
    warnings = []
    values = settings.model_dump()
    requirements = settings.requirements()
    keys = [_parse_change(change)[0] for change in changes]
    for place, key in enumerate(keys):
        if key in requirements and values[key]:
            other, met, wanted = requirements[key]
            if not met and other not in keys[place:]:
                here = f"{other} = {values[other]!r}"
                warnings.append(f"warning: {key} = {values[key]!r} changes nothing with {here}; it needs {wanted}")
    return list(dict.fromkeys(warnings))


def validated(values: Mapping[str, Any], origin: str) -> Settings:
    """Check values against the settings of the model that they name. `origin` begins any message."""
    values = dict(values)
    for key, value in values.items():
        if isinstance(value, str) and not _is_kept_as_typed(key):
            values[key] = re.sub(r"\s*&\s*", "+", value.lower())  # as the paper writes it: S-trans & S-rota
    kind = _objective_named(values, origin).settings
    for key in values.keys() - kind.model_fields.keys():
        nearest = get_close_matches(key.lower(), [*kind.model_fields, *_OTHER_NAMES], 1, 0)[0]
        raise UserError(f"{origin}: unknown setting {key!r}; did you mean {_OTHER_NAMES.get(nearest, nearest)!r}?")
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{origin}: {first['loc'][0]} = {first['input']!r}: {first['msg']}") from None


def parse_changes(changes: Sequence[str]) -> dict[str, Any]:
    """Give the values that some `key=value` changes set. Each replaces those before it."""
    return dict(map(_parse_change, changes))


def _parse_change(change: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in change.partition("="))
    if not equals:
        raise UserError(f"--set {change!r}: write it as key=value")
    if _is_kept_as_typed(key):
        return key, text
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # bare words
        return key, text


def _model_path_keys() -> set[str]:
    return {key for objective in objectives().values() for key in objective.settings.MODEL_PATHS}


def _is_kept_as_typed(key: str) -> bool:
    return key == "name" or key in _model_path_keys()


def _is_path(model: object) -> bool:
    """Tell whether a setting that may name a model names one on the user's disk."""
    return isinstance(model, str) and model not in ("", *bundled())


def as_change(key: str, value: object) -> str:
    """Write the `key=value` change that gives a setting that value."""
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def without_paths(changes: Sequence[str], settings: Settings) -> list[str]:
    """Put a word in place of each model's path. A card is passed on, so its command names no place on this machine."""
    masked = []
    for change in changes:
        key, value = _parse_change(change)
        if key in settings.MODEL_PATHS and _is_path(value):
            masked.append(as_change(key, settings.MODEL_PATHS[key]))
        else:
            masked.append(change)
    return masked


def as_toml(settings: Settings, folder: Path) -> str:
    """Write the text of a config.toml in that folder. It holds no absolute path."""
    values: dict[str, Any] = settings.model_dump() | {"version": VERSION}
    for key in settings.MODEL_PATHS:
        if _is_path(values[key]):
            model = typed_path(values[key]).resolve()
            if model.drive == folder.resolve().drive:
                values[key] = Path(os.path.relpath(model, folder.resolve())).as_posix()
            else:  # no relative path leads to another drive
                values[key] = model.name
    return storable(tomli_w.dumps(values))


def storable(text: str) -> str:
    """Put a question mark for each byte of a path that is not UTF-8, which no card or TOML can hold."""
    return text.encode(errors="replace").decode()


def run_name(preset: str, changes: Sequence[str]) -> str:
    """Name a run's folder after its preset and the changes that set it apart, such as va-torso-lr0.01."""
    words = [preset]
    for key, value in parse_changes(changes).items():
        if isinstance(value, bool):
            words.append(key if value else f"no_{key}")
        else:
            words.append(Path(value).stem if isinstance(value, str) else f"{key}{value}")
    return re.sub(r"[^\w.+-]", "", "-".join(words))[:_LONGEST_NAME].rstrip("-.")


def command(preset: str, changes: Sequence[str], data: Sequence[str], out: str) -> str:
    """Write the shell line for a run."""
    words = ["viewshift", "train", preset]
    for path in data:
        words += ["--data", path]
    words += ["--out", out]
    for change in changes:
        words += ["--set", change]
    return shlex.join(words)
