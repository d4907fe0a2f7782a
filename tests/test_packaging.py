import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.samples import PEOPLE, is_token
from tests.support.site import Site, read_columns

ROOT = Path(__file__).resolve().parents[1]
FILES = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]


@pytest.mark.slow
def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path, monkeypatch):
    site = Site(tmp_path, monkeypatch)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {str(path.relative_to(ROOT / "src")) for path in FILES} <= set(wheel.namelist())
        wheel.extractall(installed := tmp_path / "installed")

    site.setenv("PYTHONPATH", str(installed))
    assert str(installed) in site.run("python", "-c", "import airflow_governance; print(airflow_governance)").stdout
    site.run("governance", "init")
    site.run("governance", "mask", site.write("people.csv", PEOPLE), "copy.csv")
    assert is_token(read_columns(tmp_path / "copy.csv")["ssn"][0])


def test_every_import_comes_with_the_package_or_an_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for name, listed in project["optional-dependencies"].items() if name != "dev" for each in listed]
    declared = {re.match(r"[\w-]+", each)[0] for each in (*project["dependencies"], *extras)}
    through_airflow = {"airflow", "attr", "attrs", "fastapi", "MySQLdb", "openlineage", "starlette"}
    owners = metadata.packages_distributions()
    imported = {
        name.partition(".")[0]
        for path in FILES
        if path.suffix == ".py"
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names])
    }
    assert {
        name
        for name in imported - through_airflow - sys.stdlib_module_names - {"airflow_governance"}
        if declared.isdisjoint(each.lower().replace("_", "-") for each in owners[name])
    } == set()
