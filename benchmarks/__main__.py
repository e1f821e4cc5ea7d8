"""`python -m benchmarks NAME` prints a table, and exits with 1 if a "must" is missed."""

import argparse
import importlib
import os
import sys

from benchmarks.report import machine

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "name", choices=["step", "search", "accuracy", "features", "lab", "grading"]
    )
    name = parser.parse_args().name
    os.environ.setdefault("TQDM_DISABLE", "1")
    print(machine(), flush=True)
    try:
        passed = importlib.import_module(f"benchmarks.{name}").main()
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install the peers with: pip install -r benchmarks/requirements.txt")
    sys.exit(0 if passed else 1)
