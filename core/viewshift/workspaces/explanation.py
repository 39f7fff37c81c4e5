"""The Explanation workspace: which joints, and when, speak for a class or against it."""

from collections.abc import Iterator

from viewshift.drawing.charts.bars import percent
from viewshift.models.references import view_model
from viewshift.panels.explanation import ExplanationPanels, explanation_panels
from viewshift.panels.sheets import Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import (
    other_classes_toggle,
    placeholder,
    scene_cell,
)
from viewshift.workspaces.common_queries import blank_scene
from viewshift.workspaces.controls import (
    Bar,
    Choice,
    ModelChoice,
)
from viewshift.workspaces.query import LOADING, Query, Request, Results
from viewshift.workspaces.workspace import Workspace


def _explain(request: Request, progress: Progress) -> Iterator[ExplanationPanels]:
    clip = request.clip
    model = view_model(request.model("view_model"), clip, clip.bodies())
    explained = request.view_state.explained
    yield from explanation_panels(model, clip, explained, request.follows_any_class, progress, request.wants_preview)


EXPLANATION_PANELS: Query[ExplanationPanels] = Query(
    "explanation",
    _explain,
    blank=lambda clip, message: ExplanationPanels(blank_scene(clip, message)),
    models=("view_model",),
    depends=lambda request: (request.view_state.explained, request.follows_any_class),
    heavy=True,
)


def _cells(results: Results) -> list[Cell]:
    panels = results[EXPLANATION_PANELS]
    scene = scene_cell("scene", "", panels.scene)
    scores = Cell(panels.scores, "Class scores", name="scores")
    if len(panels.scene) and panels.importance is None:
        return across(scene, scores)
    to_come = placeholder(panels.scene.message or LOADING)
    importance = Cell(
        panels.importance or to_come,
        "Importance of each joint in each frame",
        name="importance",
        on_pick=lambda actions, frame: actions.seek(frame),
    )
    right = down(importance, Cell(panels.unfolding or to_come, name="unfolding"), weights=(5, 2))
    return across(down(scene, scores, weights=(5, 2)), right, weights=(2, 3))


def _controls(results: Results) -> list[Bar]:
    panels = results[EXPLANATION_PANELS]
    default = "Explain the label" if panels.scores.truth else "Explain the first choice"
    classes = [(default, ""), *((f"{name}, {percent(score)}", name) for name, score in panels.ranking)]
    about = "The class to explain. The likeliest come first"
    choice = Choice("explained", about, classes, characters=24, enabled=bool(panels.ranking))
    other_classes = [] if results.request.clip.dataset.is_demo else other_classes_toggle(panels.scores)
    return [Bar([choice, *other_classes, None, ModelChoice("view_model")])]


EXPLANATION = Workspace(
    "explanation",
    "Why did the model give this answer?",
    tab="Clip",
    queries=lambda state: [EXPLANATION_PANELS],
    cells=_cells,
    models=lambda results: [results[EXPLANATION_PANELS].model],
    remarks=lambda results: results[EXPLANATION_PANELS].notes[:1],
    footnotes=lambda results: results[EXPLANATION_PANELS].notes[1:],
    controls=_controls,
)
