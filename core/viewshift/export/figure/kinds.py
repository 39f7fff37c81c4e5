"""The kinds of figure, with one record each. The command, the dialog, recipes and Python all go by these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from viewshift.export.figure.settings import WIDE, FigureSettings, inches
from viewshift.export.options import (
    AXES,
    CAMERA_PICTURES,
    CLIPS,
    DATA_SET,
    FLOW,
    FLOW_PICTURES,
    MODELS,
    PAGE,
    PICTURES,
    PNG,
    ROWS,
    VIEWS_3D,
)
from viewshift.geometry.schemes import FIXED
from viewshift.models.card import bundled
from viewshift.models.references import AUTO, ModelCategory
from viewshift.models.registry import Lazy
from viewshift.workspaces.compared_models import against
from viewshift.workspaces.data_set import BY_FACING
from viewshift.workspaces.view_state import ViewState


@dataclass(frozen=True)
class FigureKind:
    """One kind of figure."""

    name: str  # in the command and in recipes
    title: str  # in the dialog
    # Gives a `FigureContent`, from a `FigureRequest` or else from runs and settings. Its module imports matplotlib.
    content: Lazy
    source: Literal["clips", "data set", "runs"] = "clips"
    models: ModelCategory | None = "view"  # None takes either
    features: tuple[str, ...] = ()  # that options are for, besides those that follow from its source and its rows
    rows: tuple[str, ...] = ()  # that it can show. A kind without rows is a plot
    usual_rows: Callable[[float, int], tuple[str, ...]] = lambda width, models: ()
    width: str = "cvpr"  # unless another is asked for, or a large plot needs more
    one_camera: bool = False  # it shows no other camera of a clip's take
    colour_names: tuple[str, ...] = (
        "series 1",
        "series 2",
        "series 3",
        "series 4",
    )  # that the dialog offers to recolour
    workspace: str = "overview"  # in which the window opens it
    suits: Callable[[ViewState], bool] = lambda state: False  # the dialog starts on the first kind that suits

    @property
    def is_plot(self) -> bool:
        return not self.rows

    def inches(self, settings: FigureSettings) -> float:
        """Give the width that was asked for, or else the usual one."""
        return inches(settings.width or self.width)

    def shown_rows(self, settings: FigureSettings, models: int = 1) -> tuple[str, ...]:
        """Give the rows that were asked for, or else the usual ones for this width and this many models."""
        return () if self.is_plot else settings.rows or self.usual_rows(self.inches(settings), models)

    def features_with(self, settings: FigureSettings, form: str) -> set[str]:
        """Give the features of such a figure in a file of that form, such as "pdf". They decide which options apply."""
        rows = self.shown_rows(settings)
        has = {
            CLIPS: self.source == "clips",
            MODELS: self.source != "runs" and ("model" in rows or "model" not in self.rows),
            ROWS: not self.is_plot,
            AXES: self.is_plot and bool(self.colour_names) and form != "csv",  # maps of cells have no series
            PICTURES: "picture" in rows,
            CAMERA_PICTURES: "picture" in rows,
            FLOW: self.models == "flow",
            PAGE: form != "csv",
            PNG: form == "png",
        }
        return {self.name, *self.features, *(feature for feature in has if has[feature])}


def _is_users_model(state: ViewState) -> bool:
    """Tell whether the view model is the user's own. Others seldom have the data's classes."""
    return state.view_model not in (AUTO, *bundled(), *FIXED)


def _shows_angles(state: ViewState) -> bool:
    return (state.workspace, state.subject) == ("data set", "view") and not _is_users_model(state)


_SKELETON_ROWS = ("picture", "original", *FIXED, "model")
_BODY_COLOURS = ("left", "right", "middle")
_KINDS = (
    FigureKind(
        "views",
        "Views: one posture from several cameras",
        Lazy("viewshift.export.figure.pictures.skeletons:views"),
        features=(VIEWS_3D,),
        rows=_SKELETON_ROWS,
        usual_rows=lambda width, models: ("picture", "original", "model"),
        colour_names=_BODY_COLOURS,
    ),
    FigureKind(
        "strip",
        "Strip: frames over time",
        Lazy("viewshift.export.figure.pictures.skeletons:strip"),
        features=(VIEWS_3D,),
        rows=_SKELETON_ROWS,
        # Several models are each other's baselines.
        usual_rows=lambda width, models: ("picture", "original", *(["f-trans+f-rota"] if models == 1 else []), "model"),
        width="cvpr-wide",
        one_camera=True,
        colour_names=_BODY_COLOURS,
        suits=lambda state: (state.workspace, state.subject) == ("compare", "view"),
    ),
    FigureKind(
        "camera",
        "Camera: the real and the virtual ones",
        Lazy("viewshift.export.figure.pictures.camera:camera"),
        features=(VIEWS_3D,),
        rows=("scene", "axes", "through"),
        usual_rows=lambda width, models: ("scene", "through"),
        colour_names=(*_BODY_COLOURS, "lens"),
        workspace="cameras",
        suits=lambda state: state.workspace == "cameras",
    ),
    FigureKind(
        "flow",
        "Flow: true above predicted",
        Lazy("viewshift.export.figure.pictures.flow:flow"),
        models="flow",
        features=(FLOW_PICTURES,),
        rows=("picture", "true", "predicted", "error"),
        usual_rows=lambda width, models: ("true", "predicted") if width < WIDE else ("picture", "true", "predicted"),
        width="cvpr-wide",
        colour_names=("left", "right", "source", "cross"),
        suits=lambda state: state.workspace == "flow error" or (state.workspace, state.subject) == ("compare", "flow"),
    ),
    FigureKind(
        "paired",
        "Plot: A against B",
        Lazy("viewshift.export.figure.plots.paired_plots:paired"),
        source="data set",
        models=None,
        colour_names=(),
        workspace="data set",
        suits=lambda state: state.workspace == "data set" and against(state) != "none",
    ),
    FigureKind(
        "grid",
        "Grid: many clips, before and after",
        Lazy("viewshift.export.figure.plots.paired_plots:grid"),
        source="data set",
        models=None,
        colour_names=(),
        width="cvpr-wide",
        workspace="grid",
        suits=lambda state: state.workspace == "grid",
    ),
    FigureKind(
        "facing",
        "Plot: viewpoint's angle against the body's",
        Lazy("viewshift.export.figure.plots.data_set_plots:facing"),
        source="data set",
        features=(DATA_SET,),
        workspace="data set",
        suits=lambda state: _shows_angles(state) and BY_FACING.of(state),
    ),
    FigureKind(
        "orbit",
        "Orbit: flow from a row of angles",
        Lazy("viewshift.export.figure.pictures.orbit:orbit"),
        models="flow",
        features=(FLOW_PICTURES,),
        rows=("predicted", "true"),
        usual_rows=lambda width, models: ("predicted", "true"),
        width="cvpr-wide",
        one_camera=True,
        colour_names=(),
        workspace="any camera",
        suits=lambda state: state.workspace == "any camera",
    ),
    FigureKind(
        "angles",
        "Plot: viewpoint's angle by view",
        Lazy("viewshift.export.figure.plots.data_set_plots:angles"),
        source="data set",
        features=(DATA_SET,),
        workspace="data set",
        suits=_shows_angles,
    ),
    FigureKind(
        "confusion",
        "Plot: confusion",
        Lazy("viewshift.export.figure.plots.data_set_plots:confusion"),
        source="data set",
        models=None,
        features=(DATA_SET,),
        colour_names=(),
        workspace="data set",
        suits=lambda state: (state.workspace, state.subject) == ("data set", "view"),
    ),
    FigureKind(
        "encodings",
        "Plot: map of the encodings",
        Lazy("viewshift.export.figure.plots.data_set_plots:encodings"),
        source="data set",
        models=None,
        features=(DATA_SET,),
        workspace="data set",
        suits=lambda state: state.workspace == "data set",
    ),
    FigureKind(
        "spread",
        "Plot: spread over time",
        Lazy("viewshift.export.figure.plots.clip_plots:spread"),
        workspace="agreement",
        suits=lambda state: state.workspace == "agreement",
    ),
    FigureKind(
        "error",
        "Plot: flow error over time",
        Lazy("viewshift.export.figure.plots.clip_plots:error"),
        models="flow",
        workspace="flow error",
    ),
    FigureKind(
        "training", "Plot: training curves", Lazy("viewshift.export.figure.plots.training_plot:training"), source="runs"
    ),
    FigureKind(
        "robustness",
        "Plot: robustness",
        Lazy("viewshift.export.figure.plots.robustness_plot:robustness"),
        source="data set",
        workspace="robustness",
        suits=lambda state: state.workspace == "robustness",
    ),
    FigureKind(
        "importance",
        "Plot: joint importance",
        Lazy("viewshift.export.figure.plots.clip_plots:importance"),
        colour_names=(),
        workspace="explanation",
        suits=lambda state: state.workspace == "explanation",
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}
