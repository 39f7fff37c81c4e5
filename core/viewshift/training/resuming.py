"""The settings with which stored work is carried on: those that it began with, whatever a preset says today."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from viewshift.errors import BadFile
from viewshift.files import typed_path
from viewshift.models.card import locate, read_card
from viewshift.training import config
from viewshift.training.config import ActionSettings, Settings
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder

# A run may move to another machine, and to a later release.
_FREE = {"device", "threads", "workers", "history", "version"}
_RENAMED = {"flow": "xview", "flow-paper": "xview-paper"}  # the presets that cards of version 0.1 name


def as_begun(run: Run, earlier: Sequence[RunFolder], dataset: str) -> tuple[Run, list[str]]:
    """The run with the split rule and the preset's values that some stored runs had, and a sentence on any that differ.

    Of several stored runs, the later decide. What the run's own changes and TOML file say always stands.
    """
    kept: dict[str, Any] = {}
    for folder in earlier:
        if folder.config.is_file():
            stored = folder.settings()
            kept |= _changed_in_preset(run.recipe, folder, stored, dataset)
            kept["split_rule"] = stored.split_rule
    typed = config.parse_changes(run.changes).keys() | _written(run.recipe, dataset)
    if "epochs" in typed:
        typed.add("steps")
    today = config.own_settings(run.recipe, run.changes, dataset).model_dump()
    kept = {key: value for key, value in kept.items() if key not in typed and value != today.get(key, value)}
    if "epochs" in kept:  # or they would end the preset's `steps`
        kept.setdefault("steps", today["steps"])
    changes = [config.as_change(key, value) for key, value in kept.items()]
    notes = []
    if changes:
        notes.append(f"{run.recipe} has changed since this work began, which keeps {', '.join(changes)}.")
    return replace(run, changes=(*changes, *run.changes)), notes


def _written(recipe: str, dataset: str) -> set[str]:
    """The settings that a user's TOML file gives itself."""
    if recipe in config.presets():
        return set()
    table = config.own_table(recipe)
    used = [own for name, own in table["for"].items() if name == dataset or name not in config.DATA_SETS]
    return set(table).union(*used)


def _changed_in_preset(recipe: str, folder: RunFolder, stored: Settings, dataset: str) -> dict[str, Any]:
    """The stored settings that the run's own command would not give today. None, if it named another recipe."""
    training = folder.training()
    if training is None:
        return {}
    _, _, named, *options = shlex.split(training.command)
    if _RENAMED.get(named, named) != Path(recipe).name or config.read_recipe(recipe).get("model") not in (
        None,
        stored.model,
    ):
        return {}
    changes = [word for option, word in pairwise(options) if option == "--set"]
    today = config.own_settings(recipe, changes, dataset).model_dump()
    skipped = _FREE | {"encoder"}
    if isinstance(stored, ActionSettings) and stored.encoder:
        skipped |= config.SHAPE
    return {key: value for key, value in stored.model_dump(exclude=skipped).items() if value != today.get(key, value)}


def settings_of(run: Run, dataset: str) -> Settings:
    """The run's settings. They must be those of the run that its folder holds, if it holds one."""
    folder = RunFolder(run.out)
    if not folder.config.is_file():
        settings = config.load_settings(run.recipe, run.changes, dataset)
        config.refuse_idle(settings, run.changes)
        return settings

    stored = folder.settings()
    settings = config.own_settings(run.recipe, run.changes, dataset)
    free = set(_FREE)
    if isinstance(settings, ActionSettings) and isinstance(stored, ActionSettings) and settings.encoder:
        # The encoder gave the run its shape, and may have been moved or retrained since.
        shape = stored.model_dump(include=set(config.SHAPE - config.parse_changes(run.changes).keys()))
        settings = settings.model_copy(update=shape)
        if _same_encoder(settings, stored, folder):
            free.add("encoder")
    saved = stored.model_dump()
    for key, value in settings.model_dump(exclude=free).items():
        if saved.get(key) != value:
            advice = "give this file as the preset to carry on as it was"
            raise BadFile(folder.config, f"this run has {key} = {saved.get(key)!r}, not {value!r}; {advice}")
    return settings if folder.last.exists() else config.load_settings(run.recipe, run.changes, dataset)


def _same_encoder(given: ActionSettings, stored: ActionSettings, folder: RunFolder) -> bool:
    """Whether it is in the stored place or, as after a move, has the card that the run's encoder had."""
    if typed_path(given.encoder).resolve() == typed_path(stored.encoder).resolve():
        return True
    training = folder.training()
    if training is None or typed_path(stored.encoder).exists():
        return False
    card = read_card(locate(given.encoder))
    if training.pretraining is None:  # from scratch, so the encoder gave only the shape
        return card.architecture.model_dump(include=set(config.SHAPE)) == stored.model_dump(include=set(config.SHAPE))
    return card.training.model_copy(update={"fingerprints": ()}) == training.pretraining
