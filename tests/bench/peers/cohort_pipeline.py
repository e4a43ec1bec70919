"""The second paper's steps in Python: from files to five cohort models and the learning study."""
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from minisom import MiniSom
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, f1_score, silhouette_score
from sklearn.svm import LinearSVC

from bench.peers.event_files import read_events
from crosscheck.cohorts import BOUNDS, ROOMS

# Each model's rooms and times of day.
MODELS = {"night": np.s_[..., :1], "24-hours": np.s_[...],
          **{name: np.s_[..., room, :] for room, name in enumerate(ROOMS)}}
LEARNING_SIZES = ((15, 7), (25, 11), (40, 17), (55, 23))


def readings_of(path: Path) -> np.ndarray:
    """By whole day: busyness and the time between events, by room and time of day."""
    events = read_events(path)
    clock = (events["time"] - pd.Timestamp(0)).dt.total_seconds().to_numpy() + 3600
    dates, day = np.unique(clock // 86400, return_inverse=True)
    cells = 7 * day + np.searchsorted(BOUNDS, clock % 86400, "right") - 1
    readings = np.full((len(dates), 2, len(ROOMS), 7), np.nan)
    for room, name in enumerate(ROOMS):
        chosen = (events["place"] == name).to_numpy()
        if not chosen.any():
            continue
        cell, times = cells[chosen], clock[chosen]
        counts = np.bincount(cell, minlength=7 * len(dates)).reshape(-1, 7)
        spans = np.where(cell[2:] == cell[:-2], times[2:] - times[:-2], 0) / 2
        sums = np.bincount(cell[2:], spans, counts.size).reshape(-1, 7)
        readings[:, 0, room] = counts
        readings[:, 1, room] = np.where(counts < 3, np.diff(BOUNDS) / (counts + 1),
                                        sums / np.fmax(counts, 1))
    return readings[1:-1][-84:]


def features_of(days: np.ndarray) -> np.ndarray:
    return np.concatenate([days.mean(0), days.std(0, ddof=1)])


def fit_scaling(rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function that takes logarithms, clips the extremes, standardises and prunes columns."""
    logs = np.log1p(rows)
    ordered, counts = np.sort(logs, axis=0), np.fmax(2, np.isfinite(logs).sum(0))
    low, high = ordered[1], ordered[counts - 2, np.arange(len(counts))]
    clipped = np.clip(logs, low, high)
    mean = np.nansum(clipped, 0) / counts
    deviation = np.sqrt(np.nansum((clipped - mean) ** 2, 0) / (counts - 1))
    varied = np.flatnonzero(deviation > 1e-4)

    def scores(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        centred = (np.clip(np.log1p(rows), low, high) - mean)[:, columns]
        return np.nan_to_num(centred / deviation[columns])

    alike = np.abs(np.corrcoef(scores(rows, varied).T)) > 0.85
    kept: list[int] = []
    for column in range(len(varied)):
        if not alike[column, kept].any():
            kept.append(column)
    return lambda rows: scores(rows, varied[kept])


def fit_projection(rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    scale = fit_scaling(rows)
    pca = PCA().fit(scale(rows))
    return lambda rows: pca.transform(scale(rows))[:, pca.explained_variance_ > 1]


def centroids_of(points: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=40, random_state=0).fit(points).cluster_centers_


def som_of(points: np.ndarray, k: int) -> np.ndarray:
    som = MiniSom(1, k, points.shape[1], sigma=1, learning_rate=0.5, random_seed=1)
    som.train(points, 500 * k, random_order=True)
    return som.get_weights()[0]


def nearest(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    return cdist(points, centroids).argmin(1)


def validity(points: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Silhouette and Dunn."""
    distances, together = pdist(points), pdist(labels[:, None]) == 0
    return silhouette_score(points, labels), distances[~together].min() / distances[together].max()


def sammon(points: np.ndarray) -> np.ndarray:
    wanted = pdist(points)

    def stress(flat: np.ndarray) -> tuple[float, np.ndarray]:
        places = flat.reshape(-1, 2)
        apart = pdist(places)
        pulls = squareform(2 * (apart - wanted) / (wanted * apart))
        gradient = pulls.sum(1)[:, None] * places - pulls @ places
        return np.sum((apart - wanted) ** 2 / wanted), gradient.ravel()

    return minimize(stress, points[:, :2].ravel(), jac=True, method="L-BFGS-B").x.reshape(-1, 2)


def model_of(features: np.ndarray, training: np.ndarray, test: np.ndarray) -> dict[str, Any]:
    points = fit_projection(features)(features)
    trials = {k: nearest(points, centroids_of(points, k))
              for k in range(2, min(6, len(points) // 4) + 1)}
    scores = {k: validity(points, labels) for k, labels in trials.items()}
    k = max(scores, key=lambda k: scores[k][0] - 0.05 * k)
    som_labels = nearest(points, som_of(points, k))
    project = fit_projection(training)
    seen, unseen = project(training), project(test)
    return {"residents": len(points), "validity": scores[k], "som": validity(points, som_labels),
            "rand": adjusted_rand_score(trials[k], som_labels), "map": sammon(points),
            "repeatability": [np.mean(nearest(seen, centroids) == nearest(unseen, centroids))
                              for centroids in (centroids_of(seen, k), som_of(seen, k))]}


def learning_scores(days: np.ndarray, training: int, test: int,
                    random: np.random.Generator) -> np.ndarray:
    """The F-measure of each time of day, over ten shuffles."""
    days = days[-78:].copy()
    days[:, 1][days[:, 0] < 3] = 0
    examples = days.transpose(0, 3, 1, 2).reshape(len(days), 7, -1)
    scores = []
    for _ in range(10):
        rows = random.permutation(examples).reshape(7 * len(days), -1)
        seen, unseen = rows[:7 * training], rows[7 * training:7 * (training + test)]
        scale = fit_scaling(seen)
        svm = LinearSVC(dual=False).fit(scale(seen), np.tile(range(7), training))
        scores.append(f1_score(np.tile(range(7), test), svm.predict(scale(unseen)), average=None))
    return np.mean(scores, axis=0)


def run(paths: list[Path]) -> tuple[dict[str, dict[str, Any]], dict[int, float]]:
    """The models by name, and the mean F-measure by the number of training days."""
    random = np.random.default_rng(1)
    homes = [days for days in map(readings_of, paths) if len(days) >= 14]
    splits = [np.split(random.permutation(days)[:78], [round(0.7 * min(78, len(days)))])
              for days in homes]
    fleet = np.array([list(map(features_of, (days, *split)))
                      for days, split in zip(homes, splits)])
    models = {}
    for name, scope in MODELS.items():
        rows = fleet[scope].reshape(len(homes), 3, -1)
        models[name] = model_of(*rows[np.isfinite(rows[:, 0]).any(1)].swapaxes(0, 1))
    study = {training: [learning_scores(days, training, test, random)
                        for days in homes if len(days) >= training + test]
             for training, test in LEARNING_SIZES}
    return models, {training: np.mean(scores) for training, scores in study.items() if scores}
