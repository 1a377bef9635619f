"""Every frame of an explorer, drawn ahead of time and packed for the browser."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from math import ceil, prod
from multiprocessing import get_context
from os import cpu_count
from typing import Any

import numpy as np
from tqdm import tqdm

from gdlib.explorers import Choice, Explorer, Scene, Steps, catalogue
from gdlib.explorers.controls import Control

MOST_FRAMES = 8_000
PACK_SIZE = 250
_FEWEST_VALUES = 8
_MOST_WORKERS = 8


@dataclass(frozen=True)
class Grid:
    """The values that the web edition offers. Frames are numbered with the last control fastest."""

    name: str
    values: Mapping[str, list[Any]]

    def __len__(self) -> int:
        return prod(map(len, self.values.values()))

    def settings(self, pack: int) -> list[dict[str, Any]]:
        rows = islice(product(*self.values.values()), pack * PACK_SIZE, (pack + 1) * PACK_SIZE)
        return [dict(zip(self.values, row, strict=True)) for row in rows]

    @property
    def packs(self) -> int:
        return ceil(len(self) / PACK_SIZE)


def choose_grid(explorer: Explorer, most: int = MOST_FRAMES) -> Grid:
    """Every value of every control if that fits. If not, thin steps, then the longest slider."""
    controls = explorer.controls
    counts = {name: len(control.values) for name, control in controls.items()}
    while prod(counts.values()) > most:
        long = [
            name
            for name, control in controls.items()
            if counts[name] > _FEWEST_VALUES and not isinstance(control, Choice)
        ]
        if not long:
            raise ValueError(f"{explorer.name} has too many controls to fit in {most:,} frames.")
        counts[max(long, key=lambda name: (isinstance(controls[name], Steps), counts[name]))] -= 1
    return Grid(explorer.name, {name: _thin(controls[name], counts[name]) for name in controls})


def _thin(control: Control, count: int) -> list[Any]:
    """`count` values, with the start and both ends. Steps stay dense early, where most happens."""
    spare = len(control.values) - count
    spread = np.linspace(0, 1, count) ** (2 if isinstance(control, Steps) else 1)
    kept = np.arange(count) + np.rint(spare * spread).astype(int)
    start = control.values.index(control.start)
    if start not in kept:
        kept[1 + np.abs(kept[1:-1] - start).argmin()] = start
    return [control.values[index] for index in kept]


def image_name(content: bytes, suffix: str = ".png") -> str:
    return f"images/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"


@lru_cache(maxsize=1)
def _scene(name: str) -> Scene:
    return Scene(catalogue()[name])


def draw_pack(grid: Grid, pack: int) -> dict[str, bytes]:
    """One pack and its backgrounds, by file name."""
    frames = [_scene(grid.name).frame(**values) for values in grid.settings(pack)]
    names = {png: image_name(png) for png in {frame.background for frame in frames}}
    rows = [[names[f.background], f.overlay, f.readout, f.reached] for f in frames]
    packed = b64encode(gzip.compress(json.dumps(rows).encode(), 6, mtime=0))
    # A script, not JSON, because a page opened from a file may not fetch its neighbours.
    script = b'document.currentScript.packed = "%s";\n' % packed
    return {f"frames/{grid.name}-{pack}.js": script} | {name: png for png, name in names.items()}


def draw_all(grids: Mapping[str, Grid]) -> dict[str, bytes]:
    """The packs of every explorer, drawn on all cores."""
    jobs = [(grid, pack) for grid in grids.values() for pack in range(grid.packs)]
    files: dict[str, bytes] = {}
    workers = min(cpu_count() or 1, _MOST_WORKERS)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        drawn = pool.map(draw_pack, [grid for grid, _ in jobs], [pack for _, pack in jobs])
        for pack in tqdm(drawn, "Drawing frames", len(jobs), leave=False, disable=None):
            files |= pack
    return files
