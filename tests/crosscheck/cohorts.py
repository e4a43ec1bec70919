"""Checks each step of the cohort models against NumPy, SciPy, scikit-learn and MiniSom.

ops/crosscheck runs it, with the build folder in HEARTH_BUILD and the real homes in HEARTH_DATA.
Exits with 1 on any disagreement.
"""
import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from minisom import MiniSom
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from scipy.stats.mstats import winsorize
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, f1_score, silhouette_score
from sklearn.svm import LinearSVC

Day = list[list[list[int]] | None]
Model = dict[str, Any]

ROOMS = ("bedroom", "bathroom", "lounge")
# The times of day, in seconds from 23:00.
BOUNDS = 3600 * np.array([0, 7, 11, 13, 15, 18, 21, 24])
ROUNDING = 1e-9
# Each step's limit on the difference from its peer. The last two compare searches, not formulas.
LIMITS = {
    "features (NumPy), relative": ROUNDING,
    "pruning (NumPy), columns that differ": 0,
    "PCA eigenvalues (scikit-learn)": ROUNDING,
    "PCA scores (scikit-learn)": ROUNDING,
    "k-means centroids, from the same start (scikit-learn)": ROUNDING,
    "Silhouette (scikit-learn)": ROUNDING,
    "Dunn (SciPy)": ROUNDING,
    "SOM weights, from the same start (MiniSom)": ROUNDING,
    "adjusted Rand (scikit-learn)": ROUNDING,
    "Sammon stress (SciPy)": ROUNDING,
    "SVM predictions (scikit-learn), share that differ": 0,
    "F-measure (scikit-learn)": ROUNDING,
    "k-means inertia over the best of 100 starts (scikit-learn)": 0.01,
    "Sammon stress over L-BFGS from the same start (SciPy)": 0.01,
}
differences = defaultdict(list)


def record(step: str, difference: float | np.ndarray) -> None:
    (name,) = [name for name in LIMITS if name.startswith(step)]
    differences[name].append(np.max(difference))


def hearth(**request: object) -> Any:
    program = Path(os.environ["HEARTH_BUILD"]) / "tests/crosscheck_analytics_cohorts"
    return json.loads(subprocess.check_output(program, input=json.dumps(request), text=True))


def read_days(path: Path) -> list[Day]:
    """Event times by whole day, room and time of day. None for a room without a sensor."""
    header, *rows = csv.reader(path.read_text().splitlines())
    time, place = (1, 2) if header[1] == "time" else (2, 1)
    days: dict[date, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        clock = datetime.fromisoformat(row[time]) + timedelta(hours=1)
        second = clock.hour * 3600 + clock.minute * 60 + clock.second
        days[clock.date()][row[place].lower()].append(second)
    rooms = {room for day in days.values() for room in day}

    def split(seconds: list[int]) -> list[list[int]]:
        seconds = np.sort(seconds)
        return [part.tolist() for part in np.split(seconds, np.searchsorted(seconds, BOUNDS[1:-1]))]

    return [[split(days[day][room]) if room in rooms else None for room in ROOMS]
            for day in sorted(days)[1:-1]]


def reading(seconds: list[int], length: int) -> tuple[int, float]:
    """Busyness, and the time between events as the paper writes it."""
    if len(seconds) < 3:
        return len(seconds), length / (len(seconds) + 1)
    gaps = np.diff(seconds)
    return len(seconds), np.sum((gaps[1:] + gaps[:-1]) / 2) / len(seconds)


def features_of(days: list[Day]) -> np.ndarray:
    readings = np.array([[list(map(reading, room, np.diff(BOUNDS))) if room
                          else np.full((7, 2), np.nan)
                          for room in day] for day in days]).transpose(0, 3, 1, 2)
    return np.concatenate([readings.mean(axis=0), readings.std(axis=0, ddof=1)]).ravel()


def standardise(column: np.ndarray) -> np.ndarray:
    scores, present = np.zeros(len(column)), ~np.isnan(column)
    values = np.array(winsorize(np.log1p(column[present]), limits=1.001 / present.sum()))
    if values.std(ddof=1) > 0.05:
        scores[present] = (values - values.mean()) / values.std(ddof=1)
    return scores


def check_components(model: Model) -> None:
    scores = np.apply_along_axis(standardise, 0, np.array(model["features"], dtype=float))
    kept: list[int] = []
    for column in np.flatnonzero(scores.any(axis=0)):
        correlations = [np.corrcoef(scores[:, column], scores[:, other])[0, 1] for other in kept]
        if np.all(np.abs(correlations) <= 0.85):
            kept.append(column)
    record("pruning", len(set(kept) ^ set(model["kept"])))
    pca = PCA(svd_solver="full").fit(scores[:, kept])
    variances = pca.explained_variance_
    record("PCA eigenvalues", abs(variances - model["eigenvalues"][:len(variances)]))
    theirs, ours = pca.transform(scores[:, kept])[:, variances > 1], np.array(model["points"])
    record("PCA scores", abs(theirs * np.sign(np.sum(theirs * ours, axis=0)) - ours))


def check_clusters(model: Model) -> None:
    points = np.array(model["points"])
    for trial in model["trials"]:
        centroids = np.array(trial["centroids"])
        k = len(centroids)
        same = KMeans(k, init=centroids, n_init=1, tol=0).fit(points)
        record("k-means centroids", abs(same.cluster_centers_ - centroids))
        best = KMeans(k, n_init=100, random_state=0).fit(points)
        record("k-means inertia", same.inertia_ / best.inertia_ - 1)
        record("Silhouette", abs(silhouette_score(points, same.labels_) - trial["silhouette"]))
        distances, together = pdist(points), pdist(same.labels_[:, None]) == 0
        record("Dunn", abs(distances[~together].min() / distances[together].max() - trial["dunn"]))

    start = np.array(model["som_start"])
    som = MiniSom(1, *start.shape, sigma=1, learning_rate=0.5,
                  decay_function="linear_decay_to_zero")
    som.get_weights()[0] = start
    som.train(points[model["som_visits"]], len(model["som_visits"]))
    record("SOM weights", abs(som.get_weights()[0] - model["som_units"]))
    winners = cdist(points, som.get_weights()[0]).argmin(axis=1)
    record("adjusted Rand", abs(adjusted_rand_score(model["labels"], winners) - model["rand"]))


def check_map(model: Model) -> None:
    points = np.array(model["points"])
    wanted = pdist(points)

    def stress(places: np.ndarray) -> np.ndarray:
        return np.sum((wanted - pdist(np.reshape(places, (-1, 2)))) ** 2 / wanted) / wanted.sum()

    record("Sammon stress (", abs(stress(model["map"]) - model["stress"]))
    best = minimize(stress, points[:, :2].ravel(), method="L-BFGS-B")
    record("Sammon stress over", model["stress"] - best.fun)


def check_svm(days: list[Day]) -> None:
    for task in hearth(days=days[-78:]):
        svm = LinearSVC(C=1, dual=False, tol=1e-8).fit(task["training"], task["training_labels"])
        predicted = svm.predict(task["test"])
        record("SVM predictions", np.mean(predicted != task["predicted"]))
        scores = f1_score(task["test_labels"], task["predicted"], average=None)
        record("F-measure", abs(scores - task["f_measures"]))


def main() -> int:
    data = Path(os.environ["HEARTH_DATA"])
    homes = [days for days in map(read_days, sorted(data.glob("tihm/*.csv"))) if len(days) >= 14]
    answer = hearth(homes=homes)
    ours = np.nan_to_num(np.array(answer["features"], dtype=float), nan=-1)
    theirs = np.nan_to_num([features_of(days) for days in homes], nan=-1)
    record("features", abs(ours - theirs) / np.fmax(1, theirs))
    for model in answer["models"].values():
        check_components(model)
        check_clusters(model)
        check_map(model)
    for days in homes + [read_days(path) for path in sorted(data.glob("long/*.csv"))]:
        if len(days) >= 78:
            check_svm(days)

    print(f"Cohorts: {len(answer['models'])} models of {len(homes)} homes")
    print("     checks    worst    limit")
    failed = False
    for name, limit in LIMITS.items():
        worst = np.max(differences[name] or np.nan)
        agrees = worst <= limit
        failed |= not agrees
        verdict = "ok" if agrees else "FAIL"
        print(f"{verdict:4} {len(differences[name]):6} {worst:8.2g} {limit:8.2g}  {name}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
