"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from viewshift.training.config import presets

_PATH = "A data folder, one clip's file or folder, or 'demo'. Give several for modalities kept apart."
ANY_MODEL = (
    "A bundled name, a fixed scheme, a checkpoint, a run, an imported classifier, stored results or scores, "
    "FILE.py:NAME (which is run), or CLASSIFIER@CAMERA."
)

Paths = Annotated[list[str], Argument(metavar="PATH...", help=_PATH, show_default=False)]
Data = Annotated[list[str], Option("--data", metavar="PATH", help=_PATH, show_default=False)]
ClipName = Annotated[str | None, Option("--clip", metavar="NAME", help="Only this clip.")]
ModelName = Annotated[str, Option("--model", metavar="M", help=ANY_MODEL)]
Out = Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Preset = Annotated[str, Argument(metavar="PRESET_OR_TOML", help=f"{', '.join(presets())}, or a file.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Device = Annotated[str, Option("--device", help="auto, cpu, cuda or cuda:N; for a model also mps (untested).")]
