"""The experiments, found by their files: a new one needs nothing but its own."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from engine.lab import experiments
from engine.lab.experiment import Experiment


@cache
def all_experiments() -> dict[str, Experiment]:
    names = [module.name for module in iter_modules(experiments.__path__)]
    found = {name.replace("_", "-"): import_module(f"{experiments.__name__}.{name}").EXPERIMENT for name in names}
    return dict(sorted(found.items(), key=lambda each: each[1].place))
