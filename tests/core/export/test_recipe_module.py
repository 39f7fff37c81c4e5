import subprocess
import sys

PROGRAM = """
import viewshift

recipe = viewshift.figure("views", "demo", "views.svg", clip="wave-p1-c1", rows=["original"])
assert viewshift.export.recipe.read_recipe("views.svg") == recipe
"""


def test_a_recipe_is_read_back_as_the_docs_say_with_no_other_import(tmp_path):
    program = f"import os; os.chdir({str(tmp_path)!r})\n{PROGRAM}"
    subprocess.run([sys.executable, "-c", program], check=True)
