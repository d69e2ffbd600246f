"""`hedgerow lab criteria` on Buntine and Niblett's tasks, at their sizes. The folder holds Weka's ARFF files."""

import json
import subprocess
import sys
from pathlib import Path

REPEATS = 50
# The file, the training rows, and other flags.
TASKS = {
    "hypo": ("hypothyroid", 1000),
    "breast": ("breast-cancer", 200),
    "tumor": ("primary-tumor", 237),
    "lymph": ("lymph", 103),
    "mush": ("mushroom", 200),
    "votes": ("vote", 200),
    "votes1": ("vote", 200, "--ignore", "physician-fee-freeze"),
    "iris": ("iris", 100),
    "glass": ("glass", 100),
}


def rows_of(*arguments):
    command = [sys.executable, "-m", "tui", "lab", "criteria", "--json", "--repeats", str(REPEATS), *arguments]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["tables"][0]["rows"]


def run(folder):
    print("\n| data | train / test | Gini | gain | Marshall | random |\n| --- | --- | --- | --- | --- | --- |")
    rows = [
        rows_of(str(Path(folder) / f"{file}.arff"), "--rows", str(size), "--generated", "no", *flags)[0]
        | {"data": name}
        for name, (file, size, *flags) in TASKS.items()
    ]
    for row in [*rows, *rows_of("--generated", "only")]:
        results = [row[name] for name in ("Gini", "gain", "Marshall", "random")]
        cells = [
            f"{each['mean'] * 100:.2f} ± {each['sd'] * 100:.2f}" + "†" * (each["p_value"] < 0.05) for each in results
        ]
        print(f"| {row['data']} | {row['rows']} | {' | '.join(cells)} |")
