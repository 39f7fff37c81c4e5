"""What a file has, for a user who is to say where its joints are."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from viewshift.data.formats import array_files, bare, pose_json
from viewshift.data.io.json_arrays import arrays_of, read_json
from viewshift.data.io.tables import Table, read_table
from viewshift.errors import BadFile

_AT_START = 6  # columns that are shown
_AT_END = 3


@dataclass(frozen=True)
class Contents:
    """The keys to choose from, or none for a table, and a line that describes them or its columns."""

    keys: tuple[str, ...]
    summary: str


def contents_of(path: Path) -> Contents | None:
    """Describe a file of one clip. Gives None if there is nothing to choose in it, or if it cannot be read."""
    with suppress(BadFile):
        if bare.is_always_joints(path):
            return None
        if path.suffix.lower().startswith(".json"):
            content = read_json(path)
            if table := pose_json.as_table(path, content):
                return _of_table(table)
            nested = arrays_of(path, content)
            return _of_arrays({name: nested.shape(key) for name, key in pose_json.joint_keys(nested).items()})
        arrays = array_files.arrays_in(path)
        if arrays is None:
            return _of_table(read_table(path))
        shapes = {key: array.shape for key, array in arrays.items() if array_files.is_numeric(array)}
        if path.suffix.lower() != ".npy" or list(arrays) != ["joints"]:
            return _of_arrays(shapes)
        if len(shape := arrays["joints"].shape) == 2:
            return Contents((), f"It has {shape[1]:,} columns.")
    return None


def _of_arrays(shapes: dict[str, tuple[int, ...]]) -> Contents:
    described = ", ".join(f"{key} {shape}" for key, shape in shapes.items())
    return Contents(tuple(shapes), f"Its arrays: {described or 'none at the top':.300}.")


def _of_table(table: Table) -> Contents:
    first = table.rows[int(table.is_empty.argmin())]
    cells = [
        f"{number}:\N{NO-BREAK SPACE}{cell.strip():.20}"
        for number, cell in zip(table.column_numbers, table.header or first, strict=True)
    ]
    if len(cells) > _AT_START + _AT_END:
        cells[_AT_START:-_AT_END] = ["…"]
    return Contents((), f"Its columns: {'  |  '.join(cells)}")
