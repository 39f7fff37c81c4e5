"""The list of workspaces."""

from viewshift.errors import UserError
from viewshift.workspaces import (
    agreement,
    any_camera,
    cameras,
    compare,
    data_set,
    explanation,
    flow_error,
    grid,
    overview,
    robustness,
    what_if,
)
from viewshift.workspaces.workspace import Tab, Workspace

WORKSPACES = [  # the first nine have the keys Ctrl+1 to Ctrl+9, so a new one goes last
    overview.OVERVIEW,
    cameras.CAMERAS,
    agreement.AGREEMENT,
    what_if.WHAT_IF,
    compare.COMPARE,
    data_set.DATA_SET,
    flow_error.FLOW_ERROR,
    robustness.ROBUSTNESS,
    explanation.EXPLANATION,
    any_camera.ANY_CAMERA,
    grid.GRID,
]
_FILMS_ONLY = [overview.BEFORE_AFTER, overview.FLOW]


def workspace_named(name: str) -> Workspace:
    """Find the workspace that a view state names."""
    for workspace in WORKSPACES:
        if workspace.name == name:
            return workspace
    raise UserError(f"there is no workspace {name!r}; there are {', '.join(one.name for one in WORKSPACES)}")


def workspaces_in(tab: Tab) -> list[Workspace]:
    """List the views of a tab."""
    return [workspace for workspace in WORKSPACES if workspace.tab == tab]


def film_layouts() -> dict[str, Workspace]:
    """Give all that `viewshift video` can film, by the word that `--layout` takes."""
    return {workspace.name.replace(" ", "-"): workspace for workspace in (*WORKSPACES, *_FILMS_ONLY)}
