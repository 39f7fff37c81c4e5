"""The settings with which stored work is carried on: those that it began with, whatever a preset says today."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from viewshift.data.formats.registry import dataset_keys
from viewshift.errors import BadFile
from viewshift.training import config
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.settings import Settings

# A run may move to another machine, and to a later release.
_FREE = {"device", "threads", "workers", "history", "version"}
_RENAMED = {"flow": "xview", "flow-paper": "xview-paper"}  # the presets that cards of version 0.1 name


def as_begun(run: Run, earlier: Sequence[RunFolder], dataset: str) -> tuple[Run, list[str]]:
    """Give a run the split rule and the preset's values that some stored runs had, with a note on any that differ.

    Of several stored runs, the later decide. What the run's own changes and TOML file say always stands.
    """
    kept: dict[str, Any] = {}
    for folder in earlier:
        if folder.config.is_file():
            stored = folder.settings()
            kept |= _changed_in_preset(run.preset, folder, stored, dataset)
            kept["split_rule"] = stored.split_rule
    typed = config.parse_changes(run.changes).keys() | _written(run.preset, dataset)
    if "epochs" in typed:
        typed.add("steps")
    today = config.own_settings(run.preset, run.changes, dataset).model_dump()
    kept = {key: value for key, value in kept.items() if key not in typed and value != today.get(key, value)}
    if "epochs" in kept:  # or they would end the preset's `steps`
        kept.setdefault("steps", today["steps"])
    changes = [config.as_change(key, value) for key, value in kept.items()]
    notes = []
    if changes:
        notes.append(f"{run.preset} has changed since this work began, which keeps {', '.join(changes)}.")
    return replace(run, changes=(*changes, *run.changes), kept=(*changes, *run.kept)), notes


def _written(preset: str, dataset: str) -> set[str]:
    """Name the settings that a user's TOML file gives itself."""
    if preset in config.presets():
        return set()
    table = config.own_table(preset)
    used = [own for name, own in table["for"].items() if name == dataset or name not in dataset_keys()]
    return set(table).union(*used)


def _changed_in_preset(preset: str, folder: RunFolder, stored: Settings, dataset: str) -> dict[str, Any]:
    """Give the stored settings that the run's own command would not give today. Nothing, if it named another one."""
    training = folder.training()
    if training is None:
        return {}
    _, _, named, *options = shlex.split(training.command)
    same_preset = _RENAMED.get(named, named) == Path(preset).name
    if not same_preset or config.read_preset(preset).get("model", stored.model) != stored.model:
        return {}
    changes = [word for option, word in pairwise(options) if option == "--set"]
    today = config.own_settings(preset, changes, dataset).model_dump()
    skipped = {*_FREE, *stored.MODEL_PATHS, *stored.derived_keys()}
    return {key: value for key, value in stored.model_dump(exclude=skipped).items() if value != today.get(key, value)}


def settings_of(run: Run, dataset: str) -> Settings:
    """Give the run's settings. They must be those of the run that its folder holds, if it holds one."""
    folder = RunFolder(run.out)
    if not folder.config.is_file():
        return config.load_settings(run.preset, run.changes, dataset)

    stored = folder.settings()
    settings = config.own_settings(run.preset, run.changes, dataset)
    free = set(_FREE)
    if settings.model == stored.model:
        # A model that the run began from decided some settings, and may have been moved or retrained since.
        derived = settings.derived_keys() - config.parse_changes(run.changes).keys()
        settings = settings.model_copy(update=stored.model_dump(include=set(derived)))
        for key in settings.MODEL_PATHS:
            named_by_both = getattr(settings, key) and getattr(stored, key)
            if named_by_both and settings.names_same_model(key, stored, folder.training()):
                free.add(key)
    saved = stored.model_dump()
    for key, value in settings.model_dump(exclude=free).items():
        if saved.get(key) != value:
            advice = "give this file as the preset to carry on as it was"
            raise BadFile(folder.config, f"this run has {key} = {saved.get(key)!r}, not {value!r}; {advice}")
    return settings if folder.last.exists() else config.load_settings(run.preset, run.changes, dataset)
