"""The Explanation workspace: which joints, and when, speak for a class or against it."""

from collections.abc import Iterator

from viewshift.models.references import view_model
from viewshift.panels.contents import Scene3D
from viewshift.panels.explanation import ExplanationPanels, explanation_panels
from viewshift.panels.sheets import Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import scene_cells
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.workspace import Workspace


def _explain(request: Request, progress: Progress) -> Iterator[ExplanationPanels]:
    clip = request.clip
    model = view_model(request.model("view_model"), clip, clip.bodies())
    explained = request.view_state.explained
    yield from explanation_panels(model, clip, explained, request.follows_any_class, progress, request.wants_preview)


EXPLANATION_PANELS: Query[ExplanationPanels] = Query(
    "explanation",
    _explain,
    blank=lambda _, message: ExplanationPanels(Scene3D(message=message)),
    models=("view_model",),
    depends=lambda request: (request.view_state.explained, request.follows_any_class),
    heavy=True,
)


def _cells(answers: Answers) -> list[Cell]:
    panels = answers[EXPLANATION_PANELS]
    scene = scene_cells([[("", panels.scene)]])
    if not len(panels.scene):
        return scene
    if panels.importance is None:
        return across(scene, Cell(panels.scores, "Class scores"))
    left = down(scene, Cell(panels.scores, "Class scores"), weights=(5, 2))
    right = down(
        Cell(panels.importance, "Importance of each joint in each frame"), Cell(panels.unfolding), weights=(5, 2)
    )
    return across(left, right, weights=(2, 3))


EXPLANATION = Workspace(
    "explanation",
    "Why did the model give this answer?",
    queries=lambda state: [EXPLANATION_PANELS],
    cells=_cells,
    models=lambda answers: [answers[EXPLANATION_PANELS].model],
    remarks=lambda answers: answers[EXPLANATION_PANELS].notes,
)
