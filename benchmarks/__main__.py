import argparse
import gc
import importlib
import os
import platform
import tempfile
from pathlib import Path

from tests.helpers import COFFEE

PARTS = (
    "commands",
    "formats",
    "rules",
    "corpus",
    "drafting",
    "collection",
    "tuning",
    "live",
    "scaling",
    "pages",
    "controls",
    "serving",
    "at_scale",
    "listening",
)

parser = argparse.ArgumentParser("python -m benchmarks", description="Time cnviz and its peers in one run.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
chosen = parser.parse_args().parts or PARTS
if set(chosen) - set(PARTS):
    parser.error(f"the parts are {', '.join(PARTS)}")
if not COFFEE.is_dir():
    parser.error(f"the benchmarks read {COFFEE}")

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
gc.set_threshold(100_000)  # as the app and the commands do
print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
with tempfile.TemporaryDirectory() as folder:
    for part in chosen:
        print(f"\n{part}")
        importlib.import_module(f"benchmarks.{part}").run(Path(folder))
