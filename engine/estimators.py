"""Estimators that follow scikit-learn's conventions, without importing it."""

import inspect
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.data import frames, limits
from engine.data.division import divide
from engine.data.examples import Examples
from engine.data.frames import Array
from engine.data.schema import Field, Schema, in_label_order
from engine.errors import HedgerowError
from engine.neighbours.fitting import fit_knn
from engine.settings import Settings
from engine.tree.explaining import importances, prediction_words, rule
from engine.tree.fitting import fit_tree
from engine.wording import listed


def _peers(name: str, otherwise: type[Exception]) -> Any:
    """scikit-learn's own class of error or warning, if the program uses scikit-learn and so may catch it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


@dataclass(eq=False, repr=False, kw_only=True)
class _Estimator:
    categorical: Sequence[str | int] | None = None
    ordered: Mapping[str | int, Sequence[Any]] | None = None
    seed: int = 0
    _regression: ClassVar[bool]

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__ if not name.startswith("_")}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise HedgerowError(
                f"Invalid parameter {min(unknown)!r}. Choose from {listed([*self.get_params()], 99, 'or')}."
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{name}={value!r}" for name, value in self.get_params().items() if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        return utils.Tags(
            estimator_type="regressor" if self._regression else "classifier",
            target_tags=utils.TargetTags(required=True),
            input_tags=utils.InputTags(allow_nan=True, string=True),
            classifier_tags=None if self._regression else utils.ClassifierTags(),
            regressor_tags=utils.RegressorTags() if self._regression else None,
        )

    def _settings(self) -> Settings:
        return Settings().changed(
            {name: value for name, value in self.get_params().items() if name not in ("categorical", "ordered")}
        )

    def _learn(self, X: Any, y: Any, sample_weight: Any = None) -> Examples:
        table = frames.as_matrix(X)
        for count, what in zip(table.shape, ("sample", "feature"), strict=True):
            if not count:
                raise HedgerowError(f"Found 0 {what}(s) (shape={tuple(table.shape)}) while a minimum of 1 is required.")
        vars(self).pop("feature_names_in_", None)
        if names := frames.column_names(table):
            self.feature_names_in_ = np.array(names, object)
        self.n_features_in_: int = table.shape[1]
        self._fields, encoded = frames.learn(table, self.categorical or (), self.ordered or {})
        self._all_numeric = not any(field.is_coded for field in self._fields)
        target, targets = self._learn_target(_one_axis(y, len(table), "y"))
        frames.refuse_infinities(encoded)
        return Examples(Schema(self._fields, target), encoded, targets, _weights(sample_weight, len(table)))

    def _learn_target(self, y: Array) -> tuple[Field, Floats]:
        raise NotImplementedError

    def _rows(self, X: Any) -> Floats:
        """A frame's columns are matched by name if the model was fitted on one."""
        name = type(self).__name__
        if not hasattr(self, "_fields"):
            raise _peers("NotFittedError", HedgerowError)(f"This {name} is not fitted yet. Call fit first.")
        table, places = frames.as_matrix(X), None
        if hasattr(self, "feature_names_in_") and (names := frames.column_names(table)):
            if lacking := [each for each in self.feature_names_in_ if each not in names]:
                raise HedgerowError(f"X has no column {listed(lacking, last='or')}, which the model was fitted with.")
            places = [names.index(each) for each in self.feature_names_in_]
        elif table.shape[1] != self.n_features_in_:
            raise HedgerowError(
                f"X has {table.shape[1]} features, but {name} is expecting {self.n_features_in_} features as input."
            )
        return frames.encode(table, self._fields, places, self._all_numeric)

    def _predict(self, table: Floats) -> Floats:
        raise NotImplementedError


def _one_axis(values: Any, rows: int, name: str) -> Array:
    if values is None:
        raise HedgerowError("This estimator requires y to be passed, but the target y is None.")
    array = np.asarray(values)
    if name == "y" and array.ndim == 2 and array.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, _peers("DataConversionWarning", UserWarning), stacklevel=4)
        array = array.ravel()
    if array.shape != (rows,):
        raise HedgerowError(f"{name} needs one value for each of the {rows} rows of X, but its shape is {array.shape}.")
    if array.dtype.kind == "c":
        raise HedgerowError("Complex data not supported.")
    gaps = map(frames.is_missing, array) if array.dtype.kind == "O" else ()
    if any(gaps) or (array.dtype.kind == "f" and not np.isfinite(array).all()):
        raise HedgerowError(f"{name} contains NaN or infinity. Drop those rows.")
    return array


def _weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = _one_axis(sample_weight, rows, "sample_weight").astype(np.float64)
    if weights.min() < 0 or not 0 < weights.max() < 1e100:
        raise HedgerowError("No sample_weight may be negative or above 1e100, and not every weight may be zero.")
    return weights


class _Classifier(_Estimator):
    _regression = False

    def _learn_target(self, y: Array) -> tuple[Field, Floats]:
        if y.dtype.kind == "f" and not np.array_equal(y, np.rint(y)):
            raise HedgerowError("Unknown label type: continuous. A classifier needs classes; use a regressor.")
        self.classes_, places = frames.distinct_values(y)
        limits.check(len(self.classes_), limits.CLASSES, "classes", "Use a regressor for a numeric target.")
        names = [str(label) for label in self.classes_.tolist()]
        in_order = in_label_order(names) if y.dtype.kind in "OUS" else names
        code = {name: place for place, name in enumerate(in_order)}
        # The engine sorts labels that are all numbers as numbers; `classes_` sorts text as text.
        self._codes: Ints = np.array([code[name] for name in names])
        self._labels = self.classes_[np.argsort(self._codes)]
        return Field("y", "categorical", tuple(in_order)), self._codes.astype(np.float64).take(places)

    def _shares(self, table: Floats) -> Floats:
        raise NotImplementedError

    def predict(self, X: Any) -> Array:
        codes = self._predict(self._rows(X))
        return self._labels.take(codes.astype(np.int64))

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        return self._shares(self._rows(X))[:, self._codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))


class _Regressor(_Estimator):
    _regression = True

    def _learn_target(self, y: Array) -> tuple[Field, Floats]:
        return Field("y"), y.astype(np.float64)

    def predict(self, X: Any) -> Floats:
        return self._predict(self._rows(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²."""
        truth = np.ravel(y).astype(np.float64)
        unexplained = np.average((truth - self.predict(X)) ** 2, weights=sample_weight)
        variance = np.average((truth - np.average(truth, weights=sample_weight)) ** 2, weights=sample_weight)
        return float(1 - unexplained / variance) if variance else float(unexplained == 0)


@dataclass(eq=False, repr=False, kw_only=True)
class _Tree(_Estimator):
    splits: str = "binary"
    order: str = "best-first"
    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: int = 2
    min_leaf: int = 1
    min_gain: float | None = None
    significance: float | None = None
    prune: str = "auto"
    prune_ties: str = "prune"
    validation: float = 0.25
    alpha: float | None = None
    folds: int = 10
    standard_errors: float = 1.0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Reduced-error pruning sets the `validation` fraction of these rows aside."""
        settings = self._settings()
        train, held_out = self._learn(X, y, sample_weight), None
        if self.prune == "reduced-error":
            kept, aside, _ = divide(train.targets, not self._regression, float(self.validation), 0.0, self.seed)
            train, held_out = train.take(kept), train.take(aside)
        fitted = fit_tree(train, settings.tree, self.seed, held_out)
        self.tree_, self.notes_ = fitted.tree, fitted.notes
        self._criterion = fitted.training.criterion
        return self

    def _predict(self, table: Floats) -> Floats:
        return self.tree_.predict(table)

    def apply(self, X: Any) -> Ints:
        """The node at which each row ends."""
        table = self._rows(X)
        return self.tree_.route(table)

    def get_n_leaves(self) -> int:
        return self.tree_.leaf_count

    def get_depth(self) -> int:
        return self.tree_.depth

    @property
    def feature_importances_(self) -> Floats:
        return importances(self.tree_, self._criterion)

    def rules(self) -> list[tuple[str, str]]:
        """Each leaf's conditions and prediction, in words."""
        tree = self.tree_
        return [
            (rule(tree, leaf, sys.maxsize - 1), prediction_words(tree, leaf))
            for leaf in np.flatnonzero(tree.is_leaf).tolist()
        ]


@dataclass(eq=False, repr=False, kw_only=True)
class TreeClassifier(_Tree, _Classifier):
    """A decision tree for classes. The parameters are the flags of `hedgerow tree`."""

    criterion: str = "entropy"
    balanced: bool = False
    confidence: float = 0.25

    def predict(self, X: Any) -> Array:
        ends = self.apply(X)
        return self._labels.take(self.tree_.prediction.astype(np.int64)).take(ends)

    def _shares(self, table: Floats) -> Floats:
        return self.tree_.probabilities(self.tree_.route(table))


@dataclass(eq=False, repr=False, kw_only=True)
class TreeRegressor(_Tree, _Regressor):
    """A decision tree for numbers, by squared error. The parameters are the flags of `hedgerow tree`."""


@dataclass(eq=False, repr=False, kw_only=True)
class _Knn(_Estimator):
    k: int | str = "auto"
    metric: str | None = None
    p: float = 3.0
    weights: str | None = None
    scale: str = "auto"
    ties: str = "all"
    search: str = "auto"

    def fit(self, X: Any, y: Any) -> Self:
        settings = self._settings()
        train = self._learn(X, y)
        # The model is its rows, so it keeps a copy that the caller cannot change.
        fitted = fit_knn(replace(train, table=np.array(train.table, order="C")), settings.knn, self.seed)
        model = self._model = fitted.model
        self.k_, self.metric_, self.weights_, self.scale_ = (
            model.k,
            model.space.metric,
            model.weights,
            model.space.scale,
        )
        self.errors_by_k_ = fitted.curve and fitted.curve.errors
        self.notes_ = fitted.notes
        return self

    def _rows(self, X: Any) -> Floats:
        table = super()._rows(X)
        frames.refuse_infinities(table)
        return table

    def _predict(self, table: Floats) -> Floats:
        return self._model.predict(table)

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and row numbers of exactly k rows, the earlier of tied ones first.

        With no X, each training row's neighbours other than itself.
        """
        table = self._rows(X) if X is not None or not hasattr(self, "_model") else None
        k = self.k_ if n_neighbors is None else n_neighbors
        if not 1 <= k <= len(self._model.train) - (X is None):
            raise HedgerowError(f"n_neighbors must be from 1 to {len(self._model.train) - (X is None)}, not {k}.")
        distances, rows = self._model.nearest(table, int(k))
        return (distances, rows) if return_distance else rows


@dataclass(eq=False, repr=False, kw_only=True)
class KNNClassifier(_Knn, _Classifier):
    """The vote of the nearest training rows. The parameters are the flags of `hedgerow knn`."""

    def _shares(self, table: Floats) -> Floats:
        return self._model.vote(table)[1]


@dataclass(eq=False, repr=False, kw_only=True)
class KNNRegressor(_Knn, _Regressor):
    """The mean of the nearest training rows. The parameters are the flags of `hedgerow knn`."""
