"""The description of a workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.panels.contents import Scene3D
from viewshift.panels.packing import fault, packed
from viewshift.panels.sheets import Cell, Sheet
from viewshift.workspaces.query import Answers, AnyQuery
from viewshift.workspaces.view_state import ViewState
from viewshift.workspaces.without_errors import without_errors


@dataclass(frozen=True, eq=False)
class Workspace:
    """One screen of panels: what must be computed for it, and how the answers are laid out.

    To add one, describe it in a module of this package and list it in `registry.WORKSPACES`. It then has a tab and a
    key in the window, is stored in sessions, and can be filmed from the window and by `viewshift video --layout`.
    """

    name: str  # in lower case. Sessions store it, so it never changes
    question: str  # that it answers; its entry in the View menu
    queries: Callable[[ViewState], Sequence[AnyQuery]]  # the light ones first
    cells: Callable[[Answers], Sequence[Cell]]  # must also lay out blank answers
    models: Callable[[Answers], Sequence[str]] = lambda answers: ()  # the name and provenance of each that is shown
    remarks: Callable[[Answers], Sequence[str]] = lambda answers: ()  # what else a reader of an export must know
    faults: Callable[[Answers], Sequence[str]] = lambda answers: ()  # the errors behind remarks, which quote none
    has_3d_views: bool = True  # else the options that turn them are refused

    @property
    def title(self) -> str:
        """The text of its tab."""
        return self.name.capitalize()

    def sheet(self, answers: Answers, orbit_camera: OrbitCamera | None = None, with_errors: bool = False) -> Sheet:
        """Lay out a film. Without `orbit_camera`, the film frames the 3D scenes to suit its own shape.

        The cells with nothing to show are left out, and the notes say so. Only its `faults` quote any error, unless
        it is for the user's own screen and `with_errors` is set.
        """
        all_cells = self.cells(answers)
        filled, lacks = packed(all_cells if with_errors else [without_errors(cell) for cell in all_cells])
        cells = [
            replace(cell, orbit_camera=cell.orbit_camera or orbit_camera) if isinstance(cell.panel, Scene3D) else cell
            for cell in filled
        ]
        notes = [f"Model: {model}." for model in dict.fromkeys(self.models(answers)) if model]
        notes += [f"{remark.removesuffix('.')}." for remark in self.remarks(answers) if remark]
        faults = filter(None, [*(fault(cell.panel) for cell in all_cells), *self.faults(answers)])
        clip = answers.request.clip
        return Sheet(
            cells,
            f"{clip.action} · {clip.name}",
            tuple(dict.fromkeys([*notes, *lacks])),
            clip.dataset.fps,
            tuple(dict.fromkeys(faults)),
        )
