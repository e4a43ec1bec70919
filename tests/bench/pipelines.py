"""Times both papers' pipelines, from file to result, beside the same steps in Python.

    pipelines.py BUILD_FOLDER

Each side has one core. Hearth's time takes in starting a new service, importing the files into its
store, and the calls. Python's is given as a user meets it, with its imports and Numba's compiling,
and without them. The results stand side by side; Hearth's leave out days that were not observed.
"""
import importlib
import os
import sys
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

if len(sys.argv) != 2:
    sys.exit(__doc__)
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["HEARTH"] = str(Path(sys.argv[1]).resolve() / "hearth")
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from end_to_end.harness import DATA, Server  # noqa: E402

LONG_HOMES = sorted(DATA.glob("long/*.csv"))
FLEET = sorted(DATA.glob("tihm/*.csv"))


def timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def timed_in_new_service(paths: list[Path], ask: Callable[[Server], str]) -> tuple[float, str]:
    """The clock stops at the result, before the service is stopped and its store deleted."""
    def work() -> str:
        server = Server(owner)
        server.run("import", *paths, "--timezone", "UTC")
        return ask(server)

    owner = unittest.TestCase()
    try:
        return timed(work)
    finally:
        owner.doCleanups()


def maps_text(maps: list[tuple[int, float, float]]) -> str:
    points, umap, tsne = zip(*maps)
    return (f"{len(maps)} maps of {sum(points):,} points; mean trustworthiness "
            f"{sum(umap) / len(maps):.3f} by UMAP, {sum(tsne) / len(maps):.3f} by t-SNE")


def hearth_routines(server: Server) -> str:
    maps = [server.call("CompareRoutines", {"resident": path.stem, "weekday": day, "tsne": True})
            for path in LONG_HOMES for day in range(8)]
    return maps_text([(len(found["points"]), found["umapTrustworthiness"],
                       found["tsneTrustworthiness"]) for found in maps])


def python_routines(peer: ModuleType) -> str:
    return maps_text([(found["points"], found["umap"], found["tsne"])
                      for path in LONG_HOMES for found in peer.run(path)])


def cohorts_text(models: list[tuple[int, float]], f_measure: float) -> str:
    return (f"residents and Silhouette {', '.join(f'{n} {score:.2f}' for n, score in models)}; "
            f"F-measure at 15 days {f_measure:.2f}")


def hearth_cohorts(server: Server) -> str:
    models, study = server.call("ListCohortModels")["models"], server.call("GetLearningStudy")
    return cohorts_text([(model["residents"], model["silhouette"]) for model in models],
                        study["sizes"][0]["meanFMeasure"])


def python_cohorts(peer: ModuleType) -> str:
    models, study = peer.run(FLEET)
    return cohorts_text([(model["residents"], model["validity"][0]) for model in models.values()],
                        study[15])


def start_python() -> tuple[ModuleType, ModuleType]:
    routines = importlib.import_module("bench.peers.routine_pipeline")
    routines.warm_up()
    return routines, importlib.import_module("bench.peers.cohort_pipeline")


def report(work: str, ours: float, theirs: float) -> None:
    print(f"{work:44}{ours:10.2f}{theirs:10.2f}{theirs / ours:7.1f}x", flush=True)


def main() -> None:
    start_up, (routines, cohorts) = timed(start_python)
    print(f"{'Work':44}{'Hearth, s':>10}{'Python, s':>10}{'Ratio':>8}")
    our_total, their_total, results = 0.0, 0.0, []
    for work, paths, ask, python, peer in (
            ("Routine maps", LONG_HOMES, hearth_routines, python_routines, routines),
            ("Cohorts", FLEET, hearth_cohorts, python_cohorts, cohorts)):
        ours, our_result = timed_in_new_service(paths, ask)
        theirs, their_result = timed(python, peer)
        report(f"{work}, {len(paths)} homes; Python warm", ours, theirs)
        our_total, their_total = our_total + ours, their_total + theirs
        results += [f"Hearth: {our_result}", f"Python: {their_result}"]
    report("Both papers; Python warm", our_total, their_total)
    report("Both papers; Python from its start", our_total, their_total + start_up)
    print("", *results, sep="\n")


if __name__ == "__main__":
    main()
