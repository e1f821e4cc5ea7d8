"""Run the lessons, and store their outputs in notebooks/.

python scripts/run_lessons.py              every lesson, on the bundled data
python scripts/run_lessons.py 03 07        only these
python scripts/run_lessons.py --cifar10    those that can use CIFAR-10, on it; stores nothing
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from course_lib import load
from course_tools.ipynb import keep_stills

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
SWITCH = re.compile('DATA = "[^"]+"  # or "cifar10"')  # the line that a learner changes


def run(notebook: nbformat.NotebookNode) -> None:
    """Execute every cell, and keep only what reads the same on any machine."""
    metadata = notebook.metadata.copy()
    # With no folders to search, the only kernel is this Python's.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, kernel, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=NOTEBOOKS, env={**os.environ, "TQDM_DISABLE": "1"}, cleanup_kc=True)
    notebook.metadata = metadata
    keep_stills(notebook)


def switch_to_cifar10(notebook: nbformat.NotebookNode) -> bool:
    """Change the lesson's switch, as a learner would, and say whether it now uses CIFAR-10."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code = "\n".join(cell.source for cell in cells)
    for cell in cells:
        cell.source = SWITCH.sub('DATA = "cifar10"  #', cell.source)
    return bool(SWITCH.search(code)) or 'load("cifar10"' in code


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("lessons", nargs="*", default=[""], metavar="NN")
    parser.add_argument("--cifar10", action="store_true")
    args = parser.parse_args()
    paths = sorted(p for p in NOTEBOOKS.glob("*.ipynb") if p.name.startswith(tuple(args.lessons)))
    if not paths:
        sys.exit(f"No lesson's name begins with {' or '.join(args.lessons)}. Try 03, for example.")
    with tempfile.TemporaryDirectory() as empty:
        if args.cifar10:
            load("cifar10")  # stop now if it is missing, rather than let a lesson fall back
        else:
            os.environ["COURSE_DATA"] = empty
        for path in paths:
            notebook = nbformat.read(path, as_version=4)
            if args.cifar10 and not switch_to_cifar10(notebook):
                continue
            start = time.perf_counter()
            run(notebook)
            if not args.cifar10:
                path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
            print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
