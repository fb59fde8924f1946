"""The rules that keep the project in shape."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import detmetrics
import keywords
from detmetrics import _core

ROOT = Path(__file__).parents[2]


def order(names):
    return names.split()


LAYERS = order("""
    core geometry match metrics strata protocols audio option options
    stats/distributions stats/linear stats/blocks stats/sampling
    decisions/guarantee decisions/certifier prepare collection
    result flat evaluate objects rows evaluator stats intervals gate compare text
    diagnosis diagnose audit check decisions sample thresholds estimate
    detmetrics internal io report runtime c
""")
PYTHON_LAYERS = order("""
    _core media tables keywords options outputs extras cluster answer intervals diagnosis result
    files outlines frameworks arrays evaluator labels gate decisions coco torchmetrics runtime sound
    plots report cli __main__ __init__
""")
PACKAGE = Path(detmetrics.__file__).parent
STUBS = sorted(PACKAGE.glob("_core/*.pyi"))


def layer(path):
    """A header's own place in the list, or else its folder's."""
    name = path.removeprefix("detail/").removesuffix(".hpp")
    return LAYERS.index(name if name in LAYERS else name.partition("/")[0].partition(".")[0])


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


def imported(file):
    """The package's modules that a file imports, anywhere in it."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "detmetrics":
            for name in node.names:
                parts = [*node.module.split(".")[1:], name.name]
                path = PACKAGE.joinpath(*parts)
                yield parts if path.is_dir() or path.with_suffix(".py").exists() else parts[:-1]


def test_python_imports_only_earlier_layers_and_never_in_a_circle():
    graph = {}
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).with_suffix("").parts
        others = [tuple(parts) or ("__init__",) for parts in imported(file)]
        for other in others:
            assert PYTHON_LAYERS.index(other[0]) <= PYTHON_LAYERS.index(own[0]), (file, other)
        graph[own[:-1] if own[1:] == ("__init__",) else own] = others
    assert len(list(TopologicalSorter(graph).static_order())) > 40


def test_the_keywords_are_those_of_the_table():
    """If this fails, run `make stubs`."""
    assert (PACKAGE / "keywords.py").read_text() == keywords.source()


def parameters(function):
    """The names in pybind11's signature, and whether each has a default."""
    signature = re.sub(r"\[[^()]*?\](?=[,)= ])", "", function.__doc__.partition("\n")[0])
    found = re.findall(r"[(,] ?(\w+): ((?:(?!, \w+: |\) -> ).)*)", signature)
    return [(name, " = " in rest) for name, rest in found]


def assert_same_signature(node, actual):
    doc = actual.__doc__ or ""
    if not callable(actual) or not doc.startswith(f"{node.name}(") or "Overloaded" in doc:
        return
    names = [argument.arg for argument in node.args.posonlyargs + node.args.args]
    stated = [(name, i >= len(names) - len(node.args.defaults)) for i, name in enumerate(names)]
    bound = parameters(actual)
    assert len(stated) == len(bound), node.name
    for own, other in zip(stated, bound, strict=True):
        assert own == other or re.fullmatch(r"arg\d", other[0]), node.name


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
            members = dict(declared(node.body))
            assert public(members) == public(vars(actual)), name
            for key, member in members.items():
                if isinstance(member, ast.FunctionDef):
                    assert_same_signature(member, getattr(actual, key))
        elif isinstance(node, ast.FunctionDef):
            assert_same_signature(node, actual)
