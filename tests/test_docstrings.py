"""Every public name explains itself, and its example runs."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import matplotlib.pyplot as plt
import numpy as np
import pytest

import hmmlib

MODULES = [found.name for found in pkgutil.walk_packages(hmmlib.__path__, "hmmlib.")]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(import_module(module), globs={"hmmlib": hmmlib, "np": np}):
        runner.run(example)
    plt.close("all")
    assert runner.failures == 0


def public_callables():
    """The functions, the classes that users build, and the methods of those and of the results."""
    reference = [import_module(name) for name in MODULES if name.startswith("hmmlib.reference.")]
    for module in hmmlib, hmmlib.data, hmmlib.profiles.closed_forms, hmmlib.sites.virial, *reference:
        for name in getattr(module, "__all__", vars(module)):
            thing = getattr(module, name)
            own = module is hmmlib or getattr(thing, "__module__", None) == module.__name__
            if own and inspect.isfunction(thing) and not name.startswith("_"):
                yield pytest.param(thing, id=f"{module.__name__}.{name}")
    for kind in hmmlib.SiteModel, hmmlib.MarkovBackground, hmmlib.ProfileHMM, hmmlib.Sequences:
        yield pytest.param(kind, id=kind.__name__)
    for kind in filter(inspect.isclass, (getattr(hmmlib, name) for name in hmmlib.__all__)):
        for name in vars(kind):
            if inspect.isroutine(method := getattr(kind, name)) and callable(method) and name[0] != "_":
                yield pytest.param(method, id=method.__qualname__)


@pytest.mark.parametrize("thing", list(public_callables()))
def test_a_public_function_documents_its_parameters_and_has_an_example(thing):
    text = inspect.getdoc(thing)
    described = text.partition("Parameters\n---")[2]
    assert [name for name in inspect.signature(thing).parameters if name not in described] in ([], ["self"])
    assert ">>>" in text.partition("Examples\n---")[2]
