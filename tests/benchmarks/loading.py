"""Reading a file, and whole commands against a pandas and scikit-learn script."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from engine.data.opening import Data, Source
from engine.data.samples import SAMPLES
from engine.settings import Settings
from tests.benchmarks.timing import compare, heading
from tests.benchmarks.trees import classes

SCRIPT = """
import sys, pandas, sklearn.tree
frame = pandas.read_csv(sys.argv[1])
x, y = frame.iloc[:, :-1], frame.iloc[:, -1]
print(sklearn.tree.DecisionTreeClassifier(criterion="entropy").fit(x, y).score(x, y))
"""


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def write_table(path, rows):
    x, y = classes(rows)
    pl.DataFrame(x.round(6)).with_columns(y=pl.Series(["no", "yes"]).gather(y)).write_csv(path)
    return str(path)


def run(large=False):
    heading("files and commands")
    with tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder) / "large.csv", 1_000_000)
        compare(
            "loading 1,000,000 x 20",
            lambda: Data.open(Source.named(path), Settings()),
            {"polars.read_csv": lambda: pl.read_csv(path)},
            4,
        )
        for name, data in (
            ("iris", SAMPLES["iris"].path),
            ("100,000 x 20", write_table(Path(folder) / "medium.csv", 100_000)),
        ):
            ours = process("-m", "tui", "tree", data, "--prune", "none")
            compare(
                f"`hedgerow tree`, {name}, unpruned", ours, {"a scikit-learn script": process("-c", SCRIPT, data)}, 3
            )
