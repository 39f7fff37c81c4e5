"""The settings of a cross-view run and of an action classifier's."""

from collections.abc import Mapping, Set
from dataclasses import fields
from typing import ClassVar, Literal, Self, get_args

from pydantic import Field

from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.models.card import Training, locate, read_card
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.sceneflow.depth_crop import InputModality
from viewshift.studio.variety import Variety
from viewshift.training.settings import RenderedMotionSettings, Requirement

Mode = Literal["scratch", "fix", "fine-tune"]
SHAPE = frozenset(FlowSpec.model_fields) - {"kind", "classes"}  # the settings that a given encoder decides


class EncoderSettings(RenderedMotionSettings):
    """What the cross-view network and the action classifier have in common."""

    input: InputModality = Field("depth", description="What the encoder sees.")
    depth: Literal["auto", "rendered", "recorded"] = Field(
        "auto",
        description="Whether depth is rendered from skeletons or recorded. auto is recorded if any training clip can "
        "be used so.",
    )
    size: Literal[112, 224] = Field(224, description="The side of the crop that the network sees, in pixels.")
    width: int = Field(64, ge=1, le=256, description="Channels of the ResNet's first stage.")
    channels: int = Field(64, ge=1, le=512, description="Channels of the encoding in each direction, the paper's k.")
    decoder: int = Field(128, ge=4, le=2048, description="Channels of the first deconvolution.")
    kernel: Literal[1, 3, 5, 7] = Field(7, description="The side of the ConvLSTM's kernel.")
    window: int = Field(6, ge=1, le=64, description="Frames that the encoder sees at once.")
    step: int = Field(1, ge=1, le=30, description="Frames from one of a window's frames to the next.")
    gap: int = Field(1, ge=1, le=30, description="Frames that one flow spans.")
    change: bool = Field(False, description="The encoder also gets the change of its input across the gap.")
    guided: bool = Field(
        False,
        description="The output is scaled by how much of each patch the person covers, and the cross-view decoder "
        "also gets the encoding summed along each row.",
    )
    zero_start: bool = Field(True, description="Residual blocks start as the identity, and the decoders at zero flow.")
    decoded: int = Field(
        0, ge=0, description="Frames of a window that are decoded for each other camera. 0 decodes all."
    )

    def requirements(self) -> dict[str, Requirement]:
        if self.depth != "recorded":
            return super().requirements()
        return super().requirements() | {field.name: self._needs_studio(field.name) for field in fields(Variety)}

    def in_effect(self, studio: bool) -> Self:
        return self if studio else self.model_copy(update={"depth": "recorded"})

    def _needs_studio(self, key: str) -> Requirement:
        """Give the requirement of a setting that only the studio uses. At its default, such a setting is off."""
        is_off = getattr(self, key) == type(self).model_fields[key].default
        return Requirement("depth", is_off or self.depth != "recorded", "depth=rendered")

    def table_remarks(self) -> dict[str, str]:
        return {} if self.input == "depth" else {"input": f"{self.input} input"}


class FlowSettings(EncoderSettings):
    """The settings of a run that learns flow, with the weights of its losses."""

    model: Literal["cross-view"] = "cross-view"
    reconstruction: float = Field(
        0.5, ge=0, description="Weight of the loss on the source camera's own flow, the paper's α."
    )
    adversarial: float = Field(
        0.05, ge=0, description="Weight of the loss that hides the view from the encoding, the paper's β."
    )
    adversarial_after: int = Field(5000, ge=0, description="The step at which the adversarial loss begins.")
    heading: float = Field(
        0,
        ge=0,
        description="Weight of the loss that has both CNNs tell which way the person faces. For rendered depth only.",
    )
    balance: bool = Field(
        False,
        description="Divide a window's loss by the root of quiet plus the mean square of its scaled flow, so that "
        "quiet actions are learned too.",
    )
    quiet: float = Field(
        0.02, gt=0, description="With balance, the mean square of flow below which a window's weight stops growing."
    )

    def requirements(self) -> dict[str, Requirement]:
        return super().requirements() | {
            "heading": self._needs_studio("heading"),
            "quiet": Requirement("balance", self.balance, "balance=true"),
        }


class ActionSettings(EncoderSettings):
    """The settings of a run that learns actions, with the encoder that it starts from."""

    MODEL_PATHS: ClassVar[Mapping[str, str]] = {**EncoderSettings.MODEL_PATHS, "encoder": "ENCODER"}
    MODES: ClassVar[tuple[str, ...]] = get_args(Mode)

    model: Literal["action"] = "action"
    mode: Mode = Field(
        "fine-tune",
        description="The encoder starts from random weights (scratch), stays as given (fix), or goes on learning "
        "(fine-tune).",
    )
    encoder: str = Field("", description="The cross-view model to build on: a checkpoint, run folder or bundled model.")
    encoder_lr: float = Field(0, ge=0, description="The encoder's learning rate. 0 means lr.")

    def requirements(self) -> dict[str, Requirement]:
        encoder_learns = Requirement("mode", self.mode != "fix", "mode=fine-tune or mode=scratch")
        return super().requirements() | {"encoder_lr": encoder_learns}

    def learning_rate(self, parameter: str) -> float:
        if parameter.startswith("action.score."):
            return self.lr
        return self.encoder_lr or self.lr

    def derived_keys(self) -> frozenset[str]:
        return SHAPE if self.encoder else frozenset()

    def completed(self, typed: Set[str], origin: str) -> Self:
        """A classifier has the shape and input of the encoder that it is given, even one that starts from scratch."""
        if not self.encoder:
            if self.mode == "scratch":
                return self
            advice = "add --set encoder=RUN, a trained cross-view model, or --set mode=scratch"
            raise UserError(f"{origin}: mode {self.mode} needs an encoder; {advice}")
        spec = read_card(locate(self.encoder)).architecture
        if not isinstance(spec, FlowSpec) or spec.classes:
            raise BadFile(self.encoder, "is not a cross-view model without a classifier, so it cannot be the encoder")
        shape = spec.model_dump(include=set(SHAPE))
        for key in sorted(shape.keys() & typed):
            if shape[key] != getattr(self, key):
                raise BadFile(self.encoder, f"this encoder has {key} = {shape[key]!r}, not {getattr(self, key)!r}")
        return self.model_copy(update=shape)

    def names_same_model(self, key: str, stored: Self, resumed_from: Training | None) -> bool:
        """An encoder that has been moved is known by its card."""
        if super().names_same_model(key, stored, resumed_from):
            return True
        if key != "encoder" or resumed_from is None or typed_path(stored.encoder).exists():
            return False
        card = read_card(locate(self.encoder))
        if resumed_from.pretraining is None:  # from scratch, so the encoder gave only the shape
            return card.architecture.model_dump(include=set(SHAPE)) == stored.model_dump(include=set(SHAPE))
        as_stored_by_0_2 = card.training.model_copy(update={"fingerprints": ()})
        return resumed_from.pretraining in (card.training, as_stored_by_0_2)
