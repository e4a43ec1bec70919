"""The first paper's steps in Python: from a file to maps of the kitchen, by period and weekday."""
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from bench.peers.event_files import read_events
from crosscheck import routines as steps

# Four periods of 12 weeks, 3 weeks apart, by how many days before the last whole day each ends.
PERIOD_ENDS = (63, 42, 21, 0)
PERIOD_DAYS = 84
TIME_OF_DAY_STARTS = 60 * np.array([6, 10, 12, 14, 17, 20, 23])
CELLS = 128


def kitchen_clusters(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows as `steps.features` takes them, and each one's weekday and days before the last."""
    events = read_events(path)
    dates = events["time"].dt.normalize()
    age = (dates.iloc[-1] - pd.Timedelta(days=1) - dates).dt.days
    events = events.assign(second=(events["time"] - dates).dt.total_seconds(), age=age)
    events = events[events["place"].isin(("kitchen", "fridge-door"))
                    & age.between(0, PERIOD_ENDS[0] + PERIOD_DAYS - 1)]
    names = events["place"].unique()
    rows = []
    for age, day in events.groupby("age"):
        seconds, places = day["second"].to_numpy(), day["place"].to_numpy()
        weekday = day["time"].iloc[0].isoweekday()
        rows += [(weekday, age, *steps.cluster_row(seconds, places, names, *span, variance))
                 for span, variance in steps.scipy_clusters(seconds).items()]
    table = np.array(rows)
    return table[:, 2:], table[:, 0], table[:, 1].astype(int)


def blobs_of(layout: np.ndarray) -> np.ndarray:
    """Each point's blob: the peak that it climbs to on the smoothed raster."""
    cells = np.rint((layout - layout.min(0)) / np.ptp(layout, axis=0).max() * CELLS).astype(int) + 1
    counts = np.zeros((CELLS + 3, CELLS + 3))
    np.add.at(counts, tuple(cells.T), 1)
    density = ndimage.gaussian_filter(counts, 6, mode="constant").ravel()
    moves = (len(counts) * np.arange(-1, 2)[:, None] + np.arange(-1, 2)).ravel()
    here = np.ravel_multi_index(tuple(cells.T), counts.shape)
    while True:
        higher = here + moves[density.take(here[:, None] + moves, mode="clip").argmax(1)]
        if np.array_equal(higher, here):
            return np.unique(here, return_inverse=True)[1]
        here = higher


def by_period(labels: np.ndarray, ages: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The mean and SD of each label's daily count, in each period."""
    daily = np.zeros((PERIOD_ENDS[0] + PERIOD_DAYS, labels.max() + 1))
    np.add.at(daily, (ages, labels), 1)
    seen = np.unique(ages)
    periods = [daily[seen[(seen >= end) & (seen < end + PERIOD_DAYS)]] for end in PERIOD_ENDS]
    return [(days.mean(0), days.std(0)) for days in periods if len(days)]


def map_of(rows: np.ndarray, ages: np.ndarray) -> dict[str, Any]:
    points = steps.features(rows)
    umap, tsne = steps.peer_umap(points), steps.peer_tsne(points)
    return {"points": len(points), "umap": steps.trust(points, umap),
            "tsne": steps.trust(points, tsne), "blobs": by_period(blobs_of(umap), ages),
            "radar": by_period(np.searchsorted(TIME_OF_DAY_STARTS, rows[:, 0], "right") % 7, ages)}


def warm_up() -> None:
    """Has Numba compile umap-learn, which it does once in every process."""
    steps.peer_umap(np.random.default_rng(1).random((50, 5), dtype=np.float32))


def run(path: Path) -> list[dict[str, Any]]:
    """The map of all days, then that of each weekday."""
    rows, weekdays, ages = kitchen_clusters(path)
    return [map_of(rows, ages)] + [map_of(rows[weekdays == day], ages[weekdays == day])
                                   for day in range(1, 8)]
