"""The source can be read from the bottom up, and a class's name leads to one class."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]
PACKAGES = {"viewshift": ROOT / "core", "viewshift_app": ROOT / "app"}


def circles(imports):
    """List the circles among modules, which are given with what each imports. Each found is then broken."""
    found = []
    while True:
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            found.append(" -> ".join(circle))
            imports[circle[0]].remove(circle[1])
        else:
            return found


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    assert "viewshift.clip" in graph.modules
    found = circles({module: graph.find_modules_directly_imported_by(module) for module in sorted(graph.modules)})
    assert not found, "\n".join(found)


def test_no_class_name_is_defined_twice():
    files_of = defaultdict(list)
    for package, folder in PACKAGES.items():
        for path in (folder / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ClassDef):
                    files_of[node.name].append(path.relative_to(ROOT).as_posix())
    assert files_of["Clip"] == ["core/viewshift/clip.py"]
    repeated = {name: files for name, files in files_of.items() if len(files) > 1}
    assert not repeated, repeated
