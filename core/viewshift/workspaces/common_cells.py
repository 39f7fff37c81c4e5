"""The groups of cells that several workspaces share."""

from collections.abc import Sequence

from viewshift.clip import Clip
from viewshift.panels.contents import Scene3D, Scores, Views
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.views import ClassifierViews, has_camera, has_classifier

SceneRows = Sequence[Sequence[tuple[str, Scene3D]]]  # a grid of 3D scenes, each with a name that may be empty


def scene_title(name: str, scene: Scene3D) -> str:
    """Join a scene's name and its caption into the line that stands above it."""
    if name and scene.caption:
        return f"{name}: {scene.caption}"
    return name or scene.caption[:1].upper() + scene.caption[1:]


def scene_cells(rows: SceneRows) -> list[Cell]:
    """Lay out 3D scenes in a grid of equal cells."""
    return down(*(across(*(Cell(scene, scene_title(name, scene)) for name, scene in row)) for row in rows))


def before_and_after(views: Views, with_camera: bool, first: str = "Before") -> list[tuple[str, Scene3D]]:
    """Name the skeleton before and after the virtual camera. Without a camera, there is only the one."""
    if with_camera:
        return [(first, views.before), ("After", views.after)]
    return [("", views.before)]


def scores_by_camera(views: Views, clip: Clip) -> list[tuple[str, Scores]]:
    """Give the clip's scores under a title, and then any that the model has for the take's other cameras."""
    if not isinstance(views, ClassifierViews) or not views.of_other_cameras:
        return [("Class scores", views.scores)]
    others = [(f"From {camera}", scores) for camera, scores in views.of_other_cameras]
    return [(f"Class scores, from {clip.camera_name}", views.scores), *others]


def view_cells(views: Views, clip: Clip) -> list[Cell]:
    """Lay out the skeleton before and after, above the virtual camera's curves and the class scores, if it has them."""
    scenes = scene_cells([before_and_after(views, has_camera(views))])
    plots = [Cell(curves) for curves in (views.angles, views.translation) if curves]
    if views.model and has_classifier(views):
        plots += [Cell(scores, title) for title, scores in scores_by_camera(views, clip) if scores.top]
    if not plots:
        return scenes
    return down(scenes, across(*plots), weights=(3, 1))
