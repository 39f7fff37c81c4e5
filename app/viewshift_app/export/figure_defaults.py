"""The kind and settings that a new figure starts with, so that it shows what the window does."""

from typing import Any

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.settings import (
    FigureKind,
)
from viewshift.geometry.schemes import FIXED
from viewshift.models.card import bundled
from viewshift.models.references import AUTO
from viewshift.workspaces.robustness import has_second_model, robustness_options
from viewshift.workspaces.view_state import ViewState

_OF_WORKSPACE: dict[str, tuple[FigureKind, FigureKind]] = {  # for a view model, and where it shows a flow model
    "agreement": ("spread", "spread"),
    "cameras": ("camera", "camera"),
    "compare": ("strip", "flow"),
    "data set": ("confusion", "encodings"),
    "explanation": ("importance", "importance"),
    "flow error": ("flow", "flow"),
    "robustness": ("robustness", "robustness"),
}


def nearest_kind(state: ViewState) -> FigureKind:
    """Choose the kind of figure that is nearest to what the workspace shows."""
    of_view_model, of_flow_model = _OF_WORKSPACE.get(state.workspace, ("views", "views"))
    if of_view_model == "confusion" and state.view_model in (AUTO, *bundled(), *FIXED):
        of_view_model = "angles"  # those seldom have the data's classes
    return of_flow_model if state.subject == "flow" else of_view_model


def compares_two(state: ViewState) -> bool:
    """Tell whether the workspace shows a model B beside A."""
    return state.workspace == "compare" or (state.workspace == "robustness" and has_second_model(state))


def settings_of_view(state: ViewState) -> dict[str, Any]:
    """Give the settings with which a figure shows what the window does."""
    robustness = robustness_options(state)
    seen = {
        "picture": state.kind,
        "depth": state.depth,
        "overlay": state.overlay,
        "by": state.colour_by,
        "unseen": state.unseen_only,
        "clips": robustness.clips or "all",
        "protocol": robustness.protocol,
        "explained": state.explained or None,
    }
    return {name: value for name, value in seen.items() if value is not None}


def angle_settings(orbit_camera: OrbitCamera | None) -> dict[str, float]:
    """Give the settings with which a figure looks from where an orbit camera does."""
    if orbit_camera is None:
        return {}
    return {"azimuth": round(orbit_camera.azimuth, 1), "elevation": round(orbit_camera.elevation, 1)}
