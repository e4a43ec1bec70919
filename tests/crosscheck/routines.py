"""Checks clusters, features, UMAP and t-SNE against SciPy, umap-learn and scikit-learn.

ops/crosscheck runs it, with the build folder in HEARTH_BUILD and the real homes in HEARTH_DATA.
Exits with 1 on any disagreement.
"""
import csv
import json
import os
import subprocess
import sys
import tomllib
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal, sparse
from sklearn.manifold import TSNE, trustworthiness
from sklearn.preprocessing import minmax_scale
from umap import UMAP
from umap.umap_ import fuzzy_simplicial_set

Day = tuple[np.ndarray, ...]
# What is compared, the difference, and its limit.
Check = tuple[str, float, float]

NEIGHBOURS = 15
warnings.filterwarnings("ignore", module="umap|sklearn.manifold")
warnings.filterwarnings("ignore", message="some peaks have a")


def hearth(build: str, step: str, **request: object) -> Any:
    program = Path(build) / "tests/crosscheck_analytics_routines"
    text = json.dumps({"step": step, **request})
    return json.loads(subprocess.check_output(program, input=text, text=True))


def embed(build: str, step: str, points: np.ndarray, **request: object) -> Any:
    values = points.ravel().tolist()
    return hearth(build, step, dimensions=points.shape[1], values=values, **request)


def by_day(events: Iterable[tuple[str, str]]) -> list[Day]:
    """From (time, sensor) pairs to each day's sorted seconds after midnight, and their sensors."""
    days = defaultdict(list)
    for text, sensor in sorted(set(events)):
        time = datetime.fromisoformat(text)
        second = time.hour * 3600 + time.minute * 60 + time.second + time.microsecond // 1000 / 1000
        days[time.date()].append((second, sensor))
    return [tuple(map(np.array, zip(*day))) for day in days.values()]


def read_rooms(data: str | Path) -> dict[str, list[Day]]:
    """The days of some real rooms, by name."""
    data = Path(data)
    sensors = tomllib.loads((data / "labelled/home.toml").read_text())["sensors"]
    rows = [line.split() for line in (data / "labelled/events.txt").read_text().splitlines()]
    rooms = {"flat kitchen": by_day(
        (f"{row[0]} {row[1]}", row[2]) for row in rows
        if row[3] in ("ON", "OPEN") and sensors.get(row[2], {}).get("room") == "Kitchen")}
    largest = sorted(data.glob("tihm/*.csv"), key=lambda path: -path.stat().st_size)[:2]
    wanted = [(path, "kitchen", ("kitchen", "fridge door")) for path in largest]
    for path, room, places in wanted + [(data / "long/hh101.csv", "lounge", ("lounge",))]:
        header, *rows = csv.reader(path.read_text().splitlines())
        time, place = (1, 2) if header[1] == "time" else (2, 1)
        rooms[f"{path.stem} {room}"] = by_day(
            (row[time], row[place]) for row in rows
            if row[place].lower().replace("-", " ") in places)
    return rooms


def scipy_clusters(seconds: np.ndarray, step: float = 1.0) -> dict[tuple[int, int], float]:
    """One day's clusters as {(begin, end): variance}, from the density on a grid."""
    if len(seconds) < 2:
        return {}
    width = max(120, 0.07 * seconds.std(ddof=1) * len(seconds) ** -0.2)
    grid = np.arange(seconds[0] - width - step, seconds[-1] + width + step, step)
    density = np.zeros(len(grid))
    reaches = np.searchsorted(grid, [seconds - width, seconds + width])
    for second, first, last in zip(seconds, *reaches):
        density[first:last] += 1 - ((grid[first:last] - second) / width) ** 2
    _, _, left, right = signal.peak_widths(density, signal.find_peaks(density)[0], rel_height=0.5)
    ranges = zip(np.searchsorted(seconds, grid[0] + left * step),
                 np.searchsorted(seconds, grid[0] + right * step, side="right"))
    return {(begin, end): seconds[begin:end].var() for begin, end in ranges
            if end - begin >= 2 and seconds[end - 1] - seconds[begin] >= 60}


def find_clusters(build: str, days: list[Day], **request: object) -> Any:
    return hearth(build, "clusters", days=[seconds.tolist() for seconds, _ in days], **request)


def cluster_row(seconds: np.ndarray, sensors: np.ndarray, names: Iterable[str], begin: int,
                end: int, variance: float) -> list[float]:
    """Start minute, length, variance and a count per sensor."""
    return [seconds[begin] // 60, seconds[end - 1] - seconds[begin], variance,
            *((sensors[begin:end] == name).sum() for name in names)]


def cluster_rows(build: str, days: list[Day]) -> np.ndarray:
    """A row for each of Hearth's clusters."""
    names = sorted({name for _, sensors in days for name in sensors})
    return np.array([cluster_row(seconds, sensors, names, *cluster)
                     for (seconds, sensors), found in zip(days, find_clusters(build, days)["days"])
                     for cluster in found])


def features(rows: np.ndarray) -> np.ndarray:
    angle = (rows[:, 0] + 30) // 60 * np.pi / 12
    return np.column_stack([(1 + np.cos(angle)) / 2, (1 + np.sin(angle)) / 2,
                            minmax_scale(np.log1p(rows[:, 1:]))]).astype(np.float32)


def peer_umap(points: np.ndarray) -> np.ndarray:
    umap = UMAP(n_neighbors=NEIGHBOURS, min_dist=0.1, n_epochs=500, random_state=1, n_jobs=1)
    return umap.fit_transform(points)


def peer_tsne(points: np.ndarray) -> np.ndarray:
    return TSNE(perplexity=25, random_state=1, n_jobs=1).fit_transform(points)


def trust(points: np.ndarray, layout: np.ndarray) -> float:
    return float(trustworthiness(points, layout, n_neighbors=NEIGHBOURS))


def compare_clusters(build: str, days: list[Day]) -> Iterator[Check]:
    differing, total, worst = 0, 0, 0.0
    for (seconds, _), found in zip(days, find_clusters(build, days)["days"]):
        ours = {(begin, end): variance for begin, end, variance in found}
        # A grid misplaces a crossing by up to its step: refine it where that matters.
        for step in (1, 0.01):
            theirs = scipy_clusters(seconds, step)
            if ours.keys() == theirs.keys():
                break
        differing += len(ours.keys() ^ theirs.keys())
        total += len(theirs)
        for key in ours.keys() & theirs.keys():
            worst = max(worst, abs(ours[key] / theirs[key] - 1))
    yield f"clusters that differ, of {total}", differing, 0
    yield "variances, relative", worst, 1e-9


def compare_maps(build: str, rows: np.ndarray) -> Iterator[Check]:
    points = features(rows)
    ours = np.reshape(hearth(build, "features", clusters=rows.tolist())["values"], points.shape)
    yield "features", np.abs(ours - points).max(), 1e-5

    # Equal distances leave the choice of neighbours open, so the graph is checked without ties.
    untied = (points + np.random.default_rng(1).normal(0, 0.01, points.shape)).astype(np.float32)
    distances = np.linalg.norm(untied[:, None] - untied, axis=2)
    nearest = np.argsort(distances)[:, :NEIGHBOURS]
    theirs = fuzzy_simplicial_set(untied, NEIGHBOURS, None, "euclidean", knn_indices=nearest,
                                  knn_dists=np.take_along_axis(distances, nearest, 1))[0]
    graph = embed(build, "graph", untied)
    ours = sparse.csr_matrix((graph["weights"], graph["targets"], graph["starts"]))
    yield "UMAP graph weights", abs(ours - theirs).max(), 1e-3

    for step, name, peer in (("umap", "UMAP", peer_umap), ("tsne", "t-SNE", peer_tsne)):
        answer = embed(build, step, points)
        ours, theirs = trust(points, np.transpose(answer["layout"])), trust(points, peer(points))
        check = f"{name} of {len(points)}: trustworthiness {ours:.4f} and {theirs:.4f}"
        yield check, abs(ours - theirs), 0.01
        yield f"{name}: the measure itself", abs(answer["trustworthiness"] - ours), 1e-4


def main(build: str, data: str) -> int:
    agreed = True
    for room, days in read_rooms(data).items():
        days = days[:168]
        for check, difference, limit in (*compare_clusters(build, days),
                                         *compare_maps(build, cluster_rows(build, days)[:1000])):
            agrees = difference <= limit
            agreed &= agrees
            verdict = "ok" if agrees else "DIFFERS"
            print(f"{room:16}{check:52}{difference:9.2g}  limit {limit:<7g}{verdict}", flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(os.environ["HEARTH_BUILD"], os.environ["HEARTH_DATA"]))
