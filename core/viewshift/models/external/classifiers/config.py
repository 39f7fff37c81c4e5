"""What the YAML config of a repository of the ST-GCN family tells of its network and of that network's input."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.models.external.classifiers.card import CROPPING, ClassifierCard, Convention
from viewshift.models.external.classifiers.conventions import CONVENTIONS
from viewshift.models.external.classifiers.run_names import has_word, protocol_spelled, stream_spelled
from viewshift.models.external.classifiers.saving import KNOWN_CLASSES, convention_named, new_card

# Settings of a feeder that leave a test clip as it is, or that are read here.
_KNOWN_SETTINGS = {"data_path", "label_path", "split", "debug", "mmap", "use_mmap", "repeat"}
_KNOWN_SETTINGS |= {"window_size", "p_interval", "bone", "vel", "t_length"}
_HPGNET_SETTINGS = {"data_type": "relative", "y_rotation": True, "displacement": 1, "sampling": "resize"}
_RUN_CONFIG = "config.yaml"  # the settings that a run really had, which it leaves beside its checkpoints


class _Loader(yaml.SafeLoader):
    """Reads plain data, and the tuples in the copy of a config that a run leaves in its folder."""


_Loader.add_constructor("tag:yaml.org,2002:python/tuple", yaml.SafeLoader.construct_sequence)  # type: ignore[type-var]


@dataclass(frozen=True)
class Config:
    """The parts of a config that matter for running its network."""

    path: Path
    model: str  # the dotted name of the network's class
    model_args: Mapping[str, Any]
    feeder: str  # the dotted name of the class that reads clips
    feeder_args: Mapping[str, Any]  # for testing

    @property
    def data_path(self) -> str:
        return str(self.feeder_args.get("data_path", "")).lower().replace("\\", "/")


def read_config(path: Path) -> Config:
    """Read a config. No code is run."""
    if path.suffix == ".py":
        raise BadFile(path, "is Python, not YAML; build the network in a script, and call viewshift.save_classifier")
    try:
        fields = yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        raise BadFile(path, f"is not plain YAML ({' '.join(str(error).split())[:160]})") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("model"), str) or "." not in fields["model"]:
        raise BadFile(path, "has no `model` that names the network's class, such as model.ctrgcn.Model")
    sections = {key: fields.get(key) or {} for key in ("model_args", "test_feeder_args")}
    for key, section in sections.items():
        if not isinstance(section, dict):
            raise BadFile(path, f"`{key}` is not a list of names and values")
    feeder = str(fields.get("feeder", ""))
    return Config(path, fields["model"], sections["model_args"], feeder, sections["test_feeder_args"])


def card_from_config(config: Config, name: str, options: Mapping[str, Any]) -> ClassifierCard:
    """Make the card of a config's network. `options` are keywords of `new_card`, and win over the config.

    Raises:
        UserError: If neither tells something that decides the network's answers. The message names the option.
    """
    if config.feeder_args.get("normalization"):
        raise BadFile(
            config.path, "its feeder subtracts the data set's mean (`normalization`), which no convention does"
        )
    told = dict(options)
    convention = convention_named(told["convention"]) if "convention" in told else _convention(config)
    told["convention"] = convention
    if "stream" not in told:
        told["stream"] = _stream(config, convention)
    if "classes" not in told:
        told["classes"] = _classes(config)
    if "layout" not in told:
        told["layout"] = _layout(config, convention)
    if "crop" not in told and convention in CROPPING:
        told["crop"] = _crop(config)
    told.setdefault("frames", _frames(config, convention))
    told.setdefault("people", config.model_args.get("num_person"))
    told.setdefault("protocol", _protocol(config, str(told["classes"])))
    card = new_card(name, **told)

    joints = card.input_shapes[0][2]
    if config.model_args.get("num_point", joints) != joints:
        cause = (
            f"its network takes {config.model_args['num_point']} joints, and would be given {joints} of {card.layout}"
        )
        raise BadFile(config.path, f"{cause}; say which it takes with --layout, or with --joints")
    if config.model_args.get("num_class", len(card.classes)) != len(card.classes):
        cause = f"its network has {config.model_args['num_class']} classes, and --classes names {len(card.classes)}"
        raise BadFile(config.path, cause)
    return card


def check_against_run(card: ClassifierCard, weights: Path, options: Mapping[str, Any]) -> None:
    """Refuse a config's stream or split if the checkpoint's run had another. What `options` give is not checked.

    The streams and splits of one network have tensors of the same shapes, and CTR-GCN chooses the stream on its
    command line. So the checkpoint is known by its run's own config, or else by its name and its folder's.
    """
    source = f"{weights.absolute().parent.name}/{weights.name}"
    of_run = {"stream": stream_spelled(source), "protocol": protocol_spelled(source, len(card.classes))}
    with suppress(UserError):  # there is none, or it tells too little
        run = card_from_config(read_config(weights.with_name(_RUN_CONFIG)), card.name, options)
        source = f"the {_RUN_CONFIG} beside it"
        of_run = {"stream": run.stream, "protocol": run.protocol}
    for option, of_config in (("stream", card.stream), ("protocol", card.protocol)):
        if option not in options and of_config and of_run[option] not in ("", of_config):
            cause = f"its {option} is {of_run[option]}, going by {source}, but the config says {of_config}"
            raise BadFile(weights, f"{cause}; give the right one as --{option}")


def _convention(config: Config) -> Convention:
    """Know a convention by the feeder's name, its settings and the name of its data."""
    ask = f"give --convention ({', '.join(CONVENTIONS)})"
    unknown = _unknown_settings(config)
    if unknown:
        raise BadFile(config.path, f"its feeder's `{unknown[0]}` may change the input; if it does not, {ask}")
    file_name = config.data_path.rpartition("/")[2]
    if config.feeder == "feeders.feeder_ucla.Feeder":
        return "ctr-gcn-ucla"
    if config.feeder == "feeder.NTUDatasets.SimpleLoader":
        return "hpgnet"
    if config.feeder == "feeders.feeder_ntu.Feeder" and re.fullmatch(r"ntu60_c[sv]\.npz", file_name):
        return "ctr-gcn"
    if config.feeder == "feeders.feeder_ntu.Feeder" and re.fullmatch(r"ntu120_cs(ub|et)\.npz", file_name):
        return "ctr-gcn-120"
    if _is_ntu(config):  # the same feeders read Kinetics' 2D joints, and whatever a user's own converter wrote
        if config.feeder == "feeders.feeder.Feeder" and re.fullmatch(
            r"val_data_(joint|bone)(_motion)?\.npy", file_name
        ):
            return "2s-agcn"
        if config.feeder == "feeder.feeder.Feeder" and file_name == "val_data.npy":
            return "st-gcn"
    raise BadFile(config.path, f"does not tell how its clips are centred, turned and resized; {ask}")


def _unknown_settings(config: Config) -> list[str]:
    """List the feeder's settings that are switched on, and whose effect is not known."""
    settings = config.feeder_args
    changed = [key for key, usual in _HPGNET_SETTINGS.items() if settings.get(key, usual) != usual]
    others = [key for key in settings if key not in _KNOWN_SETTINGS and key not in _HPGNET_SETTINGS]
    return changed + [key for key in others if settings[key]]


def _stream(config: Config, convention: Convention) -> str:
    """Read the stream from CTR-GCN's switches, or else from the name of the data."""
    settings = config.feeder_args
    file_name = config.data_path.rpartition("/")[2]
    has_switches = "bone" in settings or "vel" in settings or convention in CROPPING
    names_stream = re.search("joint|bone|motion", file_name)
    is_told = has_switches or names_stream or convention in ("st-gcn", "hpgnet")
    if not is_told or _unknown_settings(config) or re.search("joint.bone", file_name):
        raise BadFile(config.path, "does not tell its stream; give --stream (joint, bone, joint-motion, bone-motion)")
    stream = "bone" if settings.get("bone") or "bone" in file_name else "joint"
    if settings.get("vel") or "motion" in file_name:
        return f"{stream}-motion"
    return stream


def _classes(config: Config) -> str:
    count = config.model_args.get("num_class")
    if _is_ntu(config) and count in (60, 120):
        return f"ntu{count}"
    if config.feeder == "feeders.feeder_ucla.Feeder" and count == 10:
        return "nucla"
    choices = f"a text file with a name on each line, or one of {', '.join(KNOWN_CLASSES)}"
    raise BadFile(config.path, f"does not name its classes; give --classes, {choices}")


def _layout(config: Config, convention: Convention) -> str:
    if convention == "ctr-gcn-ucla" and "ucla" in str(config.model_args.get("graph")):
        return "kinect20"
    if "ntu" in f"{config.model_args.get('graph')} {config.model_args.get('graph_args')}".lower() or _is_ntu(config):
        return "ntu25"
    raise BadFile(config.path, "does not tell whose joints it takes; give --layout")


def _crop(config: Config) -> float | None:
    shares = config.feeder_args.get("p_interval")
    if shares is None:
        return None
    if not isinstance(shares, list) or len(shares) != 1:
        raise BadFile(config.path, "its test feeder's `p_interval` is not one share, such as [0.95]; give --crop")
    return shares[0]


def _frames(config: Config, convention: Convention) -> int | None:
    """Give the length that the feeder sets, if it sets one. ST-GCN's and 2s-AGCN's never shorten a test clip."""
    if convention == "hpgnet":
        return config.feeder_args.get("t_length")
    window = config.feeder_args.get("window_size", -1)
    return window if convention in CROPPING and window != -1 else None


def _protocol(config: Config, classes: str) -> str:
    """Name the split that the path of the data spells, if it spells just one."""
    if classes == "nucla" and config.feeder == "feeders.feeder_ucla.Feeder":
        return "nucla-view3"
    if classes in ("ntu60", "ntu120"):
        return protocol_spelled(config.data_path, int(classes.removeprefix("ntu")))
    return ""


def _is_ntu(config: Config) -> bool:
    return has_word("ntu|nturgbd?", config.data_path)
