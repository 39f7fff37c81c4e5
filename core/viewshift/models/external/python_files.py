"""Models in users' Python files, which are named FILE.py:NAME.

Only `run` executes a file. Everywhere else such a name is mere text, which `model_of` refuses until the user has had
that file run. So a session, a talk or a figure may name any file, and opening it runs nothing.
"""

import ast
import re
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from viewshift import cache
from viewshift.clip import Clip
from viewshift.errors import BadFile, UserError
from viewshift.files import reading, typed_path
from viewshift.models.external.user_model import ExternalModel, raised

SUFFIX = ".py"
_MOST_TRIES = 20  # clips
_REFERENCE = re.compile(r"(.+\.py):([^\W\d]\w*)", re.IGNORECASE | re.DOTALL)


class CodeName(NamedTuple):
    """An object or a class in a Python file."""

    path: Path
    name: str

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"

    @property
    def title(self) -> str:
        """The same without the file's folder."""
        return f"{self.path.name}:{self.name}"

    def resolved(self) -> "CodeName":
        """Give the one spelling that every path to its file has in common."""
        return CodeName(self.path.resolve(), self.name)


class NotRun(UserError):
    """A model in a Python file that the user has neither named nor agreed to."""

    def __init__(self, code: CodeName) -> None:
        super().__init__(
            f"{code.title} is Python code, and has not been run. If you trust it, agree in the window, "
            f"or give --model {code}"
        )


_models: dict[CodeName, ExternalModel] = {}  # of the files that the user has had run, by their resolved names


def code_name(reference: str) -> CodeName | None:
    """Read FILE.py:NAME, or give None for any other text."""
    match = _REFERENCE.fullmatch(reference)
    return CodeName(typed_path(match[1]), match[2]) if match else None


def has_run(code: CodeName) -> bool:
    """Tell whether the user has had this model's file run."""
    return code.resolved() in _models


def model_of(code: CodeName) -> ExternalModel:
    """Give a model whose file has been run. Raises `NotRun` for any other."""
    _require_file(code.path)
    if not has_run(code):
        raise NotRun(code)
    return _models[code.resolved()]


def run(code: CodeName, clips: Sequence[Clip]) -> None:
    """Execute a file, and keep its model, tried on the first of the clips that it can take.

    A class is called without arguments. Call this only with what the user has typed or has just agreed to, never
    with a name that was read from a file.
    """
    _require_file(code.path)
    try:
        found = _execute(code.resolved())
    except UserError:
        raise
    except (Exception, SystemExit) as error:  # a script that parses its own arguments exits
        raise UserError(f"{code.title} {raised(error, 'when it was loaded')}") from error
    model = ExternalModel.around(found, code.name)
    _try_on(model, clips)
    _models[code.resolved()] = model


def likely_names(path: Path) -> list[str]:
    """List a file's classes that have a `predict`, and before them the objects made of those. Runs nothing."""
    with reading(path, "a Python file"):
        try:
            statements = ast.parse(path.read_bytes()).body
        except SyntaxError as error:
            raise BadFile(path, f"line {error.lineno}: {error.msg}") from None
    classes = [
        statement.name
        for statement in statements
        if isinstance(statement, ast.ClassDef)
        and any(isinstance(part, ast.FunctionDef) and part.name == "predict" for part in statement.body)
    ]
    objects = []
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=ast.Name(id=called))) if called in classes:
                objects.append(name)
    return [*objects, *classes]


def _try_on(model: ExternalModel, clips: Sequence[Clip]) -> None:
    """Get a first answer from the model, which shows what it can do. If it gives none, raise its first fault."""
    faults = []
    for clip in islice(clips, _MOST_TRIES):
        try:
            model.predict(clip)
        except UserError as error:
            faults.append(error)
        else:
            return
    if faults:
        raise faults[0]


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise BadFile(path, "no such file")


def _execute(code: CodeName) -> Any:
    """Run a file as a module that can import its neighbours, as a script can, and give the named object."""
    module = ModuleType(f"viewshift_user_{cache.key(str(code.path))[:12]}")
    module.__file__ = str(code.path)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for a class's module
    if str(code.path.parent) not in sys.path:
        sys.path.insert(0, str(code.path.parent))
    exec(compile(code.path.read_bytes(), code.path, "exec"), vars(module))  # an import would write bytecode beside it
    if not hasattr(module, code.name):
        others = ", ".join(likely_names(code.path))
        raise BadFile(code.path, f"has no {code.name}; it has {others}" if others else f"has no {code.name}")
    found = getattr(module, code.name)
    return found() if isinstance(found, type) else found
