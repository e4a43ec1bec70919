"""Times temporal clusters, UMAP and t-SNE beside their peers: same real input, one thread, warm.

    routines.py BUILD_FOLDER

Needs the target crosscheck_analytics_routines, and the real homes in HEARTH_DATA. Each time is the
fastest of a few runs.
"""
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The peers read these as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
TESTS = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(TESTS))
from crosscheck import routines as peers  # noqa: E402

REPEATS = 3


def fastest(work: Callable[[Any], Any], argument: object) -> tuple[float, Any]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work(argument)
        times.append(time.perf_counter() - start)
    return min(times), result


def report(work: str, peer: str, ours: float, theirs: float, note: str = "") -> None:
    figures = f"{ours * 1000:11.3f}{theirs * 1000:11.1f}{theirs / ours:8.0f}x"
    print(f"{work:34}{peer:17}{figures}  {note}", flush=True)


def main(build: str) -> None:
    rooms = peers.read_rooms(os.environ.get("HEARTH_DATA", TESTS.parent.parent / "shared/data"))
    print(f"{'Work':34}{'Peer':17}{'Hearth, ms':>11}{'Peer, ms':>11}{'Ratio':>9}  Trustworthiness")
    days = rooms["flat kitchen"]
    theirs, _ = fastest(lambda days: [peers.scipy_clusters(seconds) for seconds, _ in days], days)
    ours = peers.find_clusters(build, days, repeats=REPEATS)["seconds"]
    report("Temporal clusters, one room-day", "NumPy and SciPy",
           ours / len(days), theirs / len(days))

    rows = peers.cluster_rows(build, rooms["hh101 lounge"])
    umap = ("umap", "UMAP", "umap-learn", peers.peer_umap)
    tsne = ("tsne", "t-SNE", "scikit-learn", peers.peer_tsne)
    for (step, name, peer, fit), count in ((umap, 100), (umap, 600), (umap, 3000), (tsne, 600)):
        points = peers.features(rows[:count])
        theirs, layout = fastest(fit, points)
        answer = peers.embed(build, step, points, repeats=REPEATS)
        report(f"{name}, {len(points):,} points", peer, answer["seconds"], theirs,
               f"{answer['trustworthiness']:.3f} and {peers.trust(points, layout):.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
