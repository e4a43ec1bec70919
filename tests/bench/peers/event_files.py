"""Reads the plain and TIHM files of real homes with pandas."""
from pathlib import Path

import pandas as pd


def read_events(path: Path) -> pd.DataFrame:
    """Distinct activations in order, with the columns time and place."""
    table = pd.read_csv(path, usecols=[1, 2])
    table.columns = ["time", "place"] if table.columns[0] == "time" else ["place", "time"]
    table["time"] = pd.to_datetime(table["time"], format="ISO8601")
    table["place"] = table["place"].str.lower()
    return table.drop_duplicates().sort_values("time", ignore_index=True)
