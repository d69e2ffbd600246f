"""Fifty trees, with both sides on every core and the same criterion and columns a node."""

import numpy as np
import ydf
from sklearn import ensemble
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier

from engine import AdaBoostClassifier, ForestClassifier, ForestRegressor
from tests.benchmarks.timing import compare, heading

TREES = 50


def ydf_forest(x, y, task, columns):
    table = {f"x{index}": x[:, index].astype(np.float32) for index in range(x.shape[1])} | {"y": y}
    learner = ydf.RandomForestLearner(
        "y",
        task,
        num_trees=TREES,
        max_depth=-1,
        min_examples=1,
        num_candidate_attributes=columns,
        compute_oob_performances=False,
    )
    return lambda: learner.train(table, verbose=0)


def run(large=False):
    heading(f"{TREES} trees on 50,000 x 20")
    for classes in (2, 7):
        x, y = make_classification(50_000, 20, n_informative=10, n_classes=classes, random_state=0)
        for criterion in ("entropy", "gini"):
            ours = ForestClassifier(n_estimators=TREES, criterion=criterion)
            peer = ensemble.RandomForestClassifier(TREES, criterion=criterion, n_jobs=-1)
            peers = {"scikit-learn": lambda: peer.fit(x, y)}
            peers |= {"YDF": ydf_forest(x, y, ydf.Task.CLASSIFICATION, 4)} if criterion == "entropy" else {}
            compare(f"forest, {classes} classes, {criterion}", lambda: ours.fit(x, y), peers, 2)
        compare(
            f"predicting with it, {classes} classes", lambda: ours.predict(x), {"scikit-learn": lambda: peer.predict(x)}
        )
        peer = ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=TREES)
        ours = AdaBoostClassifier(n_estimators=TREES)
        compare(f"AdaBoost, {classes} classes", lambda: ours.fit(x, y), {"scikit-learn": lambda: peer.fit(x, y)})
    if large:
        peer = ensemble.RandomForestClassifier(TREES, criterion="entropy", max_features=None, n_jobs=-1)
        ours = ForestClassifier(n_estimators=TREES, method="bagging")
        compare("bagging, 7 classes", lambda: ours.fit(x, y), {"scikit-learn": lambda: peer.fit(x, y)})
        x, y = make_regression(50_000, 20, noise=20, random_state=0)
        peers = {
            "scikit-learn": lambda: ensemble.RandomForestRegressor(TREES, max_features=6, n_jobs=-1).fit(x, y),
            "YDF": ydf_forest(x, y, ydf.Task.REGRESSION, 6),
        }
        compare("forest, regression", lambda: ForestRegressor(n_estimators=TREES).fit(x, y), peers)
