"""What `info` says of a model, by any name that `--model` takes. No Python file is run for it."""

from pathlib import Path
from typing import Any

from viewshift.data.autodetect.clip_groups import spread_over
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.geometry import schemes
from viewshift.models import card, spelling
from viewshift.models.external import python_files
from viewshift.models.external.classifiers.model import describe_classifier, is_classifier_file
from viewshift.models.external.stored_results import result_files, stored_model
from viewshift.models.references import describe
from viewshift.training.run_folder import RunFolder


def facts_of_model(name: str) -> dict[str, Any] | None:
    """Describe the model that a name stands for, or give None if it is none, as a path of data is."""
    path = typed_path(name)
    if pair := spelling.split_pair(name):
        return _pair_facts(name, *pair)
    if code := python_files.code_name(name):
        if not code.path.is_file():
            raise BadFile(code.path, "no such file")
        return {"name": code.title, "kind": "Python code, which is run only when it is given as --model"}
    if name in card.bundled() or path.suffix.lower() == card.SUFFIX or RunFolder(path).last.is_file():
        facts = card.read_card(card.locate(name)).model_dump(mode="json")
        _drop_fingerprints(facts["training"])
        return facts
    if is_classifier_file(path):
        return describe_classifier(path).model_dump(mode="json")
    files = result_files(name)
    if files and _holds_only_predictions(path, files):
        model = stored_model(path.name, files)
        facts = {"name": model.identity, "kind": "stored results", "results": len(files)}
        facts["capabilities"] = sorted(model.capabilities)
        if model.training:
            facts["training"] = model.training.model_dump(mode="json")
            _drop_fingerprints(facts["training"])
        return facts
    return None


def _holds_only_predictions(path: Path, files: dict[str, Path]) -> bool:
    """Whether a path has what `predict` writes and nothing else. Data with predictions among it is still data."""
    if path.is_dir() and len(list(path.glob("[!.]*"))) > len(files):
        return False
    try:
        return all("model" in in_npz(file) for file in spread_over(list(files.values())))
    except BadFile:  # the scan of the data will name it
        return False


def _pair_facts(name: str, classifier: str, camera: str) -> dict[str, Any] | None:
    parts = {"classifier": _part_facts(classifier), "camera": _part_facts(camera)}
    if not any(parts.values()):  # a mistyped path of data may have an @ too
        return None
    facts: dict[str, Any] = {"name": name, "kind": "a classifier behind a camera"}
    if not spelling.code_names(name):  # what code can do shows only when it is run
        description = describe(name)
        facts["name"] = description.name
        facts["capabilities"] = sorted(description.capabilities)
    elif not all(parts.values()):
        raise UserError(f"{camera if parts['classifier'] else classifier} is no model")
    return facts | {role: part for role, part in parts.items() if part}


def _part_facts(name: str) -> dict[str, Any] | None:
    if name in schemes.FIXED:
        return {"name": schemes.title(name), "kind": "a fixed viewpoint"}
    return facts_of_model(name)


def _drop_fingerprints(training: dict[str, Any]) -> None:
    """Leave out the hashes of the training clips, which may be thousands, here and in the runs that came before."""
    del training["fingerprints"]
    for earlier in (training["pretraining"], training["started_from"]):
        if earlier:
            _drop_fingerprints(earlier)
