"""The description of a workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from viewshift.data.formats import video
from viewshift.drawing.charts.legends import LegendEntry
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.panels.contents import Scene3D
from viewshift.panels.packing import fault, not_told_twice, packed, sentences, without, without_errors
from viewshift.panels.sheets import Cell, Sheet
from viewshift.workspaces.controls import Bar, ModelChoice
from viewshift.workspaces.query import AnyQuery, Results
from viewshift.workspaces.view_state import ViewState

Tab = Literal["Clip", "Viewpoint", "Flow", "Models"]
TABS: tuple[Tab, ...] = get_args(Tab)


@dataclass(frozen=True, eq=False)
class Workspace:
    """One screen: what must be computed for it, how the results are laid out, and its controls.

    To add one, describe it in a module of this package and list it in `registry.WORKSPACES`. It is then a view
    within its tab, is stored in sessions, and can be presented, filmed and exported as a slide.
    """

    name: str  # in lower case. Sessions store it, so it never changes
    question: str  # that it answers; its entry in the View menu
    queries: Callable[[ViewState], Sequence[AnyQuery]]  # the light ones first
    cells: Callable[[Results], Sequence[Cell]]  # must also lay out blank results
    models: Callable[[Results], Sequence[str]] = lambda results: ()  # the name and provenance of each that is shown
    remarks: Callable[[Results], Sequence[str]] = lambda results: ()  # what else a viewer must know
    footnotes: Callable[[Results], Sequence[str]] = lambda results: ()  # as those, but on hover in the window
    faults: Callable[[Results], Sequence[str]] = lambda results: ()  # the errors behind remarks, which quote none
    controls: Callable[[Results], Sequence[Bar]] | None = None  # by default, a list for each model of its queries
    summary: Callable[[Results], str] = lambda results: ""  # its finding, in a sentence or two
    advice: Callable[[Results], Sequence[str]] = lambda results: ()  # for the user, and not for an audience
    key: Callable[[Results], Sequence[LegendEntry]] = lambda results: ()  # the colours that its cells share
    definitions: str = ""  # of the numbers in its summary and remarks, for a tooltip
    has_3d_views: bool = True  # else the options that turn them change nothing
    tab: Tab = "Clip"  # that it is a view of
    of_one_clip: bool = True  # else its films and slides are titled with the data's name

    @property
    def title(self) -> str:
        """Its name within its tab."""
        return self.name.capitalize()

    def bars(self, results: Results) -> Sequence[Bar]:
        """List its rows of controls."""
        if self.controls:
            return self.controls(results)
        roles = dict.fromkeys(role for query in self.queries(results.request.view_state) for role in query.models)
        return [Bar([None, *map(ModelChoice, roles)])]

    def sheet(
        self, results: Results, orbit_camera: OrbitCamera | None = None, private: bool = False, told: str = ""
    ) -> Sheet:
        """Lay out the screen. Without `orbit_camera`, whoever paints it frames the 3D scenes to suit its shape.

        The cells with nothing to show are left out, and the notes say so. Only its `faults` quote any error, unless
        it is `private`: for the user's own screen. Even then it does not repeat an error that is in `told`.
        """
        all_cells = self.cells(results)
        all_cells = without(all_cells, [cell for cell in all_cells if cell.for_audience and private])
        filled, lacks = packed([not_told_twice(cell, told) if private else without_errors(cell) for cell in all_cells])
        cells = [
            replace(cell, orbit_camera=cell.orbit_camera or orbit_camera) if isinstance(cell.panel, Scene3D) else cell
            for cell in filled
        ]
        summary = self.summary(results)
        models = [f"Model: {model}" for model in self.models(results) if model]
        untold = [error for error in self.faults(results) if private and error not in told]
        remarks = [*self.remarks(results), *lacks, *untold]
        advice = self.advice(results) if private else ()
        faults = filter(None, [*(fault(cell.panel) for cell in all_cells), *self.faults(results)])
        clip = results.request.clip
        return Sheet(
            cells,
            f"{clip.action} · {clip.name}" if self.of_one_clip else clip.dataset.title,
            tuple(sentences([summary, *models, *self.footnotes(results), *remarks, *advice])),
            clip.dataset.fps,
            tuple(dict.fromkeys(faults)),
            tuple(self.key(results)),
            summary,
            tuple(sentences(remarks)),
            f"{video.NOTE.capitalize()}." if video.source_of(clip) else "",
        )
