"""The spec, the settings and the registry's record. None of them needs torch."""

from typing import Literal

from pydantic import Field

from viewshift.models.registry import Family, Lazy, Objective
from viewshift.models.spec import LayoutName, Spec
from viewshift.training.settings import Settings


class ToySpec(Spec):
    kind: Literal["toy"] = "toy"
    layout: LayoutName
    gain: float

    @property
    def capabilities(self):
        return frozenset({"classify"})


class ToySettings(Settings):
    model: Literal["toy"] = "toy"
    gain: float = Field(10, gt=0)


FAMILY = Family(
    spec=ToySpec,
    network=Lazy("toy_family.network:ToyNetwork"),
    predictor=Lazy("toy_family.network:ToyModel"),
    objectives=(Objective("Toy", ToySettings, Lazy("toy_family.task:ToyTask")),),
    metrics=Lazy("toy_family.network:confidence"),
)
