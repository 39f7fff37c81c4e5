"""What was open when the window was last closed."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from pydantic import BaseModel, Field, ValidationError

from viewshift.data.catalogue import DEMO
from viewshift.errors import BadFile
from viewshift.files import typed_path, write_whole


class Recent(BaseModel):
    version: int = 1
    paths: list[str] = Field(default=[DEMO], min_length=1)
    clip: str | None = None


def _file() -> Path:
    return user_state_path("viewshift") / "last-session.json"


def recall() -> Recent:
    try:
        return Recent.model_validate_json(_file().read_bytes())
    except (OSError, ValidationError):
        return Recent()


def remember(paths: tuple[str, ...], clip: str) -> None:
    whole = [path if path == DEMO else str(typed_path(path).absolute()) for path in paths]
    with suppress(BadFile):  # not worth keeping a window open for
        write_whole(_file(), Recent(paths=whole, clip=clip).model_dump_json().encode())
