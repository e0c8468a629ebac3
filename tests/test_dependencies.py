import ast
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
DISTRIBUTIONS = {"z3": "z3-solver"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_all_that_is_imported_is_declared_with_a_lower_bound():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    declared = {requirement.partition(">=")[0] for requirement in requirements}
    sources = [*ROOT.glob("mlirnb/**/*.py"), *ROOT.glob("widgets/**/*.py")]
    imported = {name.partition(".")[0] for path in sources for name in imported_by(path)}
    outside = {name.lower() for name in imported - sys.stdlib_module_names - {"mlirnb", "mlirnb_widgets"}}
    assert "numpy" in outside
    assert {DISTRIBUTIONS.get(name, name) for name in outside} <= declared
