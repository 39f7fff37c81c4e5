"""See what view-invariant action models have learned.

clips = viewshift.open("demo")
result = viewshift.load_model("nucla-va").predict(clips["throw-p1-c1"])
viewshift.evaluate("nucla-va", clips).per_clip
viewshift.show(clips, clip="throw-p1-c1")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Catalogue, save_answer
from viewshift.data.catalogue import open_catalogue as open
from viewshift.errors import UserError

if TYPE_CHECKING:
    from viewshift.api.data import info, render
    from viewshift.api.evaluation import Evaluation, evaluate
    from viewshift.api.explanation import JointImportance, explain
    from viewshift.api.models import import_classifier, load_model, new_network, save_model
    from viewshift.api.prediction import predict
    from viewshift.api.robustness import RobustnessTest, robustness
    from viewshift.api.scene_flow import cache_info, clear_cache, flow_pair, prepare_flow
    from viewshift.api.training import Comparison, TrainingRun, compare, train
    from viewshift.export.figure.api import figure, figures
    from viewshift.export.figure.in_memory import Figure
    from viewshift.export.talk.api import talk
    from viewshift.export.video.api import video
    from viewshift.export.video.in_memory import Video
    from viewshift.launch_window import show
    from viewshift.models.external.classifiers.saving import save_classifier
    from viewshift.models.results import ClassScores, FlowPrediction, ViewAdaptation
    from viewshift.pose.weights import fetch_pose_weights

    __version__: str

__all__ = [
    "Catalogue",
    "ClassScores",
    "Clip",
    "Comparison",
    "Evaluation",
    "Figure",
    "FlowPrediction",
    "JointImportance",
    "RobustnessTest",
    "Skeleton",
    "TrainingRun",
    "UserError",
    "Video",
    "ViewAdaptation",
    "cache_info",
    "clear_cache",
    "compare",
    "evaluate",
    "explain",
    "fetch_pose_weights",
    "figure",
    "figures",
    "flow_pair",
    "import_classifier",
    "info",
    "load_model",
    "new_network",
    "open",
    "predict",
    "prepare_flow",
    "render",
    "robustness",
    "save_answer",
    "save_classifier",
    "save_model",
    "show",
    "talk",
    "train",
    "video",
]

# Each of these modules is imported when one of its names is first used.
_NAMES_IN = {
    "api.data": ("info", "render"),
    "api.evaluation": ("Evaluation", "evaluate"),
    "api.explanation": ("JointImportance", "explain"),
    "api.models": ("import_classifier", "load_model", "new_network", "save_model"),
    "api.prediction": ("predict",),
    "api.robustness": ("RobustnessTest", "robustness"),
    "api.scene_flow": ("cache_info", "clear_cache", "flow_pair", "prepare_flow"),
    "api.training": ("Comparison", "TrainingRun", "compare", "train"),
    "export.figure.api": ("figure", "figures"),
    "export.figure.in_memory": ("Figure",),
    "export.talk.api": ("talk",),
    "export.video.api": ("video",),
    "export.video.in_memory": ("Video",),
    "launch_window": ("show",),
    "models.external.classifiers.saving": ("save_classifier",),
    "models.results": ("ClassScores", "FlowPrediction", "ViewAdaptation"),
    "pose.weights": ("fetch_pose_weights",),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("viewshift")
        for module, names in _NAMES_IN.items():
            if name in names:
                return getattr(import_module(f"viewshift.{module}"), name)
        raise AttributeError(f"module 'viewshift' has no attribute {name!r}")
