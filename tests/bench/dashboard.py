"""Lets ops/bench run dashboard.js, which times the dashboard's pages in Chromium."""
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
subprocess.run([HERE.parents[1] / "clients/dashboard/install-modules"], check=True)
subprocess.run(["node", HERE / "dashboard.js"], check=True)
