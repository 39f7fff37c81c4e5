"""The cross-view network's record for the registry. It is trained for flow, and then for actions."""

from viewshift.models.cross_view import paper
from viewshift.models.cross_view.settings import ActionSettings, FlowSettings
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.models.registry import Family, Lazy, Objective

FAMILY = Family(
    spec=FlowSpec,
    network=Lazy("viewshift.models.cross_view.network:CrossView"),
    predictor=Lazy("viewshift.models.cross_view.predictor:FlowModel"),
    objectives=(
        Objective(
            "Cross-view flow",
            FlowSettings,
            Lazy("viewshift.models.cross_view.task:make_task"),
            takes_pictures=True,
            named_rows=paper.ABLATION_ROWS,
            published=paper.published_loss,
        ),
        Objective(
            "Action classifier",
            ActionSettings,
            Lazy("viewshift.models.cross_view.action_task:make_task"),
            takes_pictures=True,
            named_rows=paper.RECOGNITION_ROWS,
            encoder_protocols=paper.ENCODER_PROTOCOLS,
            published=paper.published_accuracy,
        ),
    ),
)
