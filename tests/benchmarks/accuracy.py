"""Test error of the defaults on each file in a folder: the mean of ten 70/30 splits."""

import random
from pathlib import Path

import numpy as np

from engine.data.opening import Data, Source
from engine.neighbours.fitting import fit_knn
from engine.settings import Settings
from engine.tree.fitting import fit_tree


def measure(path):
    dataset, results, defaults = Data.open(Source.named(str(path)), Settings()).dataset, [], Settings()
    for seed in range(10):
        rows = dataset.usable.tolist()
        random.Random(seed).shuffle(rows)
        train, test = (dataset.examples(part) for part in np.split(np.array(rows), [int(0.7 * len(rows))]))
        tree, knn = fit_tree(train, defaults.tree).tree, fit_knn(train, defaults.knn).model
        results.append(
            [100 * test.error(tree.predict(test.table)), tree.leaf_count, 100 * test.error(knn.predict(test.table))]
        )
    return np.mean(results, axis=0)


def run(folder):
    print("\n| data | tree error % (leaves) | k-NN error % |\n| --- | --- | --- |")
    results = {path.stem: measure(path) for path in sorted(Path(folder).iterdir())}
    for name, (tree, leaves, knn) in (results | {"mean": np.mean([*results.values()], axis=0)}).items():
        print(f"| {name} | {tree:.2f} ({leaves:.1f}) | {knn:.2f} |")
