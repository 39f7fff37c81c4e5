"""The settings of a run: a preset or a TOML file, with `key=value` changes on top."""

import os
import re
import shlex
import tomllib
from collections.abc import Mapping, Sequence, Set
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from viewshift.data import splits
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.geometry.schemes import Scheme
from viewshift.models.card import FlowSpec, Input, bundled, locate, read_card
from viewshift_assets import ROOT

# 2 added settings, whose defaults are what 1 did. 3 added `split_rule`, and made `encoder` relative to the file.
VERSION = 3
DATA_SETS = ("ntu", "nucla", "msr", "sbu", "sysu", "own", "demo", "studio")  # each DataSet.key
Mode = Literal["scratch", "fix", "fine-tune"]


class _Settings(BaseModel):
    """docs/training.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: int = Field(VERSION, ge=1, le=VERSION)
    name: str = Field("", max_length=200)
    protocol: str = "auto"
    fold: int = Field(1, ge=1)
    split_rule: int = Field(splits.RULE, ge=1, le=splits.RULE)
    validation: float = Field(0.15, ge=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)
    device: str = "auto"
    threads: int = Field(0, ge=0, le=1024)
    workers: int = Field(0, ge=0, le=64)
    epochs: int = Field(100, ge=1)
    steps: int = Field(0, ge=0)
    batch_size: int = Field(32, ge=1)
    lr: float = Field(0.005, gt=0)
    schedule: Literal["constant", "one-cycle", "halve"] = "constant"
    halve_every: int = Field(20_000, ge=1)
    weight_decay: float = Field(0, ge=0)
    optimiser: Literal["adam", "adamw", "muon"] = "adam"
    clip_norm: float = Field(0, ge=0)
    average: float = Field(0, ge=0, le=1)
    keep: Literal["last", "best"] = "last"
    checks: int = Field(20, ge=1)
    history: float = Field(1000, ge=0)
    mirror: bool = False
    bf16: bool = False


class VaSettings(_Settings):
    model: Literal["va-lstm"] = "va-lstm"
    scheme: Scheme = "va"
    hidden: int = Field(100, ge=1, le=4096)
    people: int = Field(0, ge=0, le=2)
    gain: float = Field(1, gt=0)
    dropout: float = Field(0.5, ge=0, lt=1)
    label_smoothing: float = Field(0, ge=0, lt=1)
    frames: int = Field(0, ge=0, le=1000)
    stride: int = Field(1, ge=1)
    crop: float = Field(0, ge=0, lt=1)
    warp: float = Field(0, ge=0, le=1)
    yaw: float = Field(0, ge=0, le=180)
    tilt: float = Field(0, ge=0, le=90)
    scale: float = Field(0, ge=0, lt=1)
    limbs: float = Field(0, ge=0, lt=1)
    noise: float = Field(0, ge=0)
    offset: float = Field(0, ge=0)
    swap: bool = False
    mixup: float = Field(0, ge=0)
    agreement: float = Field(0, ge=0)
    steadiness: float = Field(0, ge=0)
    likeness: float = Field(0, ge=0)
    facing: float = Field(0, ge=0)
    upright: float = Field(0, ge=0)


class EncoderSettings(_Settings):
    """What the cross-view network and the action classifier have in common."""

    input: Input = "depth"
    depth: Literal["auto", "rendered", "recorded"] = "auto"
    size: Literal[112, 224] = 224
    width: int = Field(64, ge=1, le=256)
    channels: int = Field(64, ge=1, le=512)
    decoder: int = Field(128, ge=4, le=2048)
    kernel: Literal[1, 3, 5, 7] = 7
    window: int = Field(6, ge=1, le=64)
    step: int = Field(1, ge=1, le=30)
    gap: int = Field(1, ge=1, le=30)
    change: bool = False
    guided: bool = False
    zero_start: bool = True
    decoded: int = Field(0, ge=0)
    slowest: float = Field(1, gt=0)
    fastest: float = Field(1, gt=0)
    sensor_noise: float = Field(0, ge=0, le=1)
    gestures: float = Field(0, ge=0, le=1)
    jitter: float = Field(0, ge=0, le=1)
    pairs: float = Field(0, ge=0, le=1)


class FlowSettings(EncoderSettings):
    model: Literal["cross-view"] = "cross-view"
    reconstruction: float = Field(0.5, ge=0)
    adversarial: float = Field(0.05, ge=0)
    adversarial_after: int = Field(5000, ge=0)
    heading: float = Field(0, ge=0)
    balance: bool = False
    quiet: float = Field(0.02, gt=0)


class ActionSettings(EncoderSettings):
    model: Literal["action"] = "action"
    mode: Mode = "fine-tune"
    encoder: str = ""
    encoder_lr: float = Field(0, ge=0)


Settings = VaSettings | FlowSettings | ActionSettings
KINDS: dict[str, type[Settings]] = {"va-lstm": VaSettings, "cross-view": FlowSettings, "action": ActionSettings}
SHAPE = frozenset(FlowSpec.model_fields) - {"kind", "classes"}  # the settings that a given encoder decides
_AS_TYPED = ("name", "encoder")


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / "presets").glob("*.toml"), key=lambda path: path.stem)}


def read_recipe(recipe: str) -> dict[str, Any]:
    """A preset or a TOML file as it is written, on top of the preset that it `extends`."""
    table = own_table(recipe)
    if (parent := table.pop("extends", None)) is None:
        return table
    if str(parent).lower() not in presets():
        raise BadFile(recipe, f"extends {parent!r}, which is not a preset ({', '.join(presets())})")
    base = read_recipe(parent.lower())
    # What a file says itself beats what its parent says for one data set.
    said = set(table)
    if said & {"epochs", "steps"}:
        said |= {"epochs", "steps"}
    inherited = {key: {k: v for k, v in own.items() if k not in said} for key, own in base["for"].items()}
    merged = {key: _over(inherited.get(key, {}), table["for"].get(key, {})) for key in inherited | table["for"]}
    return _over(base, table) | {"for": merged}


def own_table(recipe: str) -> dict[str, Any]:
    """What a preset or a TOML file says itself."""
    path = presets().get(recipe, typed_path(recipe))
    if not path.is_file():
        raise BadFile(recipe, f"no such file, and not a preset ({', '.join(presets())})")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadFile(path, f"not TOML: {error}") from None
    table["for"] = _named_tables(path, table.get("for", {}))
    encoder = table.get("encoder")
    if table.get("version") in (1, 2):
        table.setdefault("split_rule", 1)
    elif "version" in table and isinstance(encoder, str) and encoder not in ("", *bundled()):
        table["encoder"] = os.path.normpath(path.resolve().parent / typed_path(encoder))
    return table


def _named_tables(path: Path, tables: object) -> dict[str, dict[str, Any]]:
    """The `[for.NAME]` tables of a file, by their names in lower case."""
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise BadFile(path, "'for' must hold one table for each data set, as in [for.sbu]")
    known = (*DATA_SETS, *get_args(Mode))
    named = {}
    for name, table in tables.items():
        if name.lower() not in known:
            raise BadFile(path, f"[for.{name}] names no data set or mode; there are {', '.join(known)}")
        if name.lower() in named:
            raise BadFile(path, f"has [for.{name.lower()}] twice; join the two")
        named[name.lower()] = table
    return named


def _over(values: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """The later values replace the earlier. Later `epochs` also end earlier `steps`, which would override them."""
    ended = {"steps": 0} if "epochs" in later else {}
    return {**values, **ended, **later}


def load_settings(recipe: str, changes: Sequence[str], dataset: str) -> Settings:
    """All that a run is made with."""
    settings = own_settings(recipe, changes, dataset)
    if isinstance(settings, ActionSettings):
        return _on_encoder(settings, parse_changes(changes).keys(), recipe)
    return settings


def own_settings(recipe: str, changes: Sequence[str], dataset: str) -> Settings:
    """The recipe for one data set (a DataSet.key) and, for a classifier, one mode; then the `key=value` changes."""
    table = read_recipe(recipe)
    tables = table.pop("for")
    changed = parse_changes(changes)
    values = _over(table, tables.get(dataset, {}))
    if str((values | changed).get("model")).lower() == "action":
        mode = (values | changed).get("mode", ActionSettings.model_fields["mode"].default)
        values = _over(values, tables.get(str(mode).lower(), {}))
    settings = validated(_over(values, changed), recipe)
    for name, other in tables.items():  # a mistake in a table that is not for this run is a mistake all the same
        if name not in DATA_SETS and not isinstance(settings, ActionSettings):
            raise UserError(f"{recipe}: [for.{name}] is for a classifier, and this model is {settings.model}")
        validated({"model": settings.model} | other, f"{recipe}, [for.{name}]")
    return settings


def refuse_idle(settings: Settings, changes: Sequence[str]) -> None:
    """Refuse a change that can do nothing under these settings, unless a later change is what switched it off."""
    values = settings.model_dump()
    needs = {  # setting: the one that it depends on, whether that allows it, and what to say
        "mixup": ("frames", values.get("frames"), "frames above 0"),
        "warp": ("frames", values.get("frames"), "frames above 0"),
        "stride": ("frames", not values.get("frames") or values["stride"] == 1, "frames=0"),
        "epochs": ("steps", not settings.steps, "steps=0"),
        "halve_every": ("schedule", settings.schedule == "halve", "schedule=halve"),
        "keep": ("validation", settings.validation or settings.keep == "last", "validation above 0"),
    }
    keys = [_parse_change(change)[0] for change in changes]
    for place, key in enumerate(keys):
        if key in needs and values[key]:
            other, allowed, wanted = needs[key]
            if not allowed and other not in keys[place:]:
                raise UserError(
                    f"{key} = {values[key]!r} does nothing with {other} = {values[other]!r}; it needs {wanted}"
                )


def _on_encoder(settings: ActionSettings, changed: Set[str], origin: str) -> ActionSettings:
    """A classifier has the shape and input of the encoder that it is given, even one that starts from scratch."""
    if not settings.encoder:
        if settings.mode == "scratch":
            return settings
        advice = "add --set encoder=RUN, a trained cross-view model, or --set mode=scratch"
        raise UserError(f"{origin}: mode {settings.mode} needs an encoder; {advice}")
    spec = read_card(locate(settings.encoder)).architecture
    if not isinstance(spec, FlowSpec) or spec.classes:
        raise BadFile(settings.encoder, "is not a cross-view model without a classifier, so it cannot be the encoder")
    shape = spec.model_dump(include=set(SHAPE))
    for key in sorted(shape.keys() & changed):
        if shape[key] != getattr(settings, key):
            raise BadFile(settings.encoder, f"this encoder has {key} = {shape[key]!r}, not {getattr(settings, key)!r}")
    return settings.model_copy(update=shape)


def validated(values: Mapping[str, Any], origin: str) -> Settings:
    # Words may be written as the paper does: S-trans & S-rota.
    words = {
        key: re.sub(r"\s*&\s*", "+", v.lower())
        for key, v in values.items()
        if isinstance(v, str) and key not in _AS_TYPED
    }
    values = {**values, **words}
    kind = KINDS.get(str(values.get("model", "va-lstm")))
    if kind is None:
        raise UserError(f"{origin}: model is {values['model']!r}, but must be {' or '.join(KINDS)}")
    for key in values.keys() - kind.model_fields.keys():
        nearest = get_close_matches(key.lower(), [*kind.model_fields, *_OTHER_NAMES], 1, 0)[0]
        raise UserError(f"{origin}: unknown setting {key!r}; did you mean {_OTHER_NAMES.get(nearest, nearest)!r}?")
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{origin}: {first['loc'][0]} = {first['input']!r}: {first['msg']}") from None


_OTHER_NAMES = {"learning_rate": "lr", "ema": "average"}


def parse_changes(changes: Sequence[str]) -> dict[str, Any]:
    """The values that some `key=value` changes give. Each replaces those before it."""
    return dict(map(_parse_change, changes))


def _parse_change(change: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in change.partition("="))
    if not equals:
        raise UserError(f"--set {change!r}: write it as key=value")
    if key in _AS_TYPED:
        return key, text
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # bare words
        return key, text


def as_change(key: str, value: object) -> str:
    """The `key=value` change that gives a setting that value."""
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def as_toml(settings: Settings, folder: Path) -> str:
    """The text of a config.toml in that folder. It holds no absolute path."""
    values: dict[str, Any] = settings.model_dump() | {"version": VERSION}
    if values.get("encoder", "") not in ("", *bundled()):
        encoder = typed_path(values["encoder"]).resolve()
        if encoder.drive == folder.resolve().drive:
            values["encoder"] = Path(os.path.relpath(encoder, folder.resolve())).as_posix()
        else:  # no relative path leads to another drive
            values["encoder"] = encoder.name
    return storable(tomli_w.dumps(values))


def storable(text: str) -> str:
    """The text with a question mark for each byte of a path that is not UTF-8, which no card or TOML can hold."""
    return text.encode(errors="replace").decode()


def command(recipe: str, changes: Sequence[str], data: Sequence[str], out: str) -> str:
    """The shell line for a run."""
    words = ["viewshift", "train", recipe, *(word for path in data for word in ("--data", path)), "--out", out]
    return shlex.join([*words, *(word for change in changes for word in ("--set", change))])
