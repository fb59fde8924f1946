"""The rules that keep the project in shape."""

import ast
import re
from pathlib import Path

import pytest

import detmetrics
from detmetrics import _core

ROOT = Path(__file__).parents[2]
LAYERS = """
core geometry match metrics strata prepare protocols audio detail
sound_options options result sound evaluate evaluator
stats intervals gate compare diagnosis diagnose audit check detmetrics
internal io report runtime
""".split()
STUBS = sorted(Path(detmetrics.__file__).parent.glob("_core/*.pyi"))


def layer(path):
    return LAYERS.index(path.partition("/")[0].removesuffix(".hpp"))


def allowed(header):
    """The core needs only Eigen, whose extra modules are under unsupported/."""
    return {"boost"} if header.name == "polygon.hpp" else {"Eigen", "unsupported"}


def test_a_layer_includes_only_earlier_ones():
    checked = 0
    for base in (ROOT / "include" / "detmetrics", ROOT / "src"):
        for file in base.rglob("*.?pp"):
            own, text = layer(file.relative_to(base).as_posix()), file.read_text()
            for included in re.findall(r'#include "(?:detmetrics/)?(.+)"', text):
                assert layer(included) <= own, f"{file} includes {included}"
                checked += 1
            if own <= LAYERS.index("detmetrics"):
                assert set(re.findall(r"#include <(\w+)[/.]", text)) <= allowed(file), file
    assert checked > 100


def declared(body):
    for node in body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id, node


def public(names):
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize("stub", STUBS, ids=lambda stub: stub.stem)
def test_the_stubs_describe_the_module(stub):
    module = _core if stub.stem == "__init__" else getattr(_core, stub.stem)
    nodes = dict(declared(ast.parse(stub.read_text()).body))
    submodules = {name for name, value in vars(module).items() if type(value) is type(module)}
    assert public(nodes) == public(vars(module)) - submodules
    for name in public(nodes):
        node, actual = nodes[name], getattr(module, name)
        if isinstance(node, ast.ClassDef):
            assert public(dict(declared(node.body))) == public(vars(actual)), name
