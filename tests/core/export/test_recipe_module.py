import viewshift
from viewshift.export.recipe import read_recipe


def test_a_figures_recipe_is_read_back_through_the_documented_module(tmp_path):
    path = tmp_path / "views.svg"
    recipe = viewshift.figure("views", "demo", path, clip="wave-p1-c1", rows=["original"])
    assert read_recipe(path) == recipe
