"""The body-parts network's record for the registry."""

from viewshift.models.body_parts.settings import BodyPartsSettings
from viewshift.models.body_parts.spec import BodyPartsSpec
from viewshift.models.registry import Family, Lazy, Objective

FAMILY = Family(
    spec=BodyPartsSpec,
    network=Lazy("viewshift.models.body_parts.network:BodyPartsNetwork"),
    predictor=Lazy("viewshift.models.body_parts.predictor:BodyPartsModel"),
    objectives=(
        Objective(
            "Flow through body parts",
            BodyPartsSettings,
            Lazy("viewshift.models.body_parts.task:BodyPartsTask"),
            takes_pictures=True,
        ),
    ),
)
