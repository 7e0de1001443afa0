"""Prints the seconds that fastrobots takes for a file of paths in a bare loop, with no I/O."""

import importlib
import sys
import time
from pathlib import Path


def main(robots: str, paths: str, crawler: str) -> None:
    fastrobots = importlib.import_module("fastrobots")
    allowed = fastrobots.Robots.parse(Path(robots).read_text()).agent(crawler).allowed
    lines = Path(paths).read_text().splitlines()

    def once() -> float:
        start = time.perf_counter()
        for path in lines:
            allowed(path)
        return time.perf_counter() - start

    print(min(once() for _ in range(2)))


if __name__ == "__main__":
    main(*sys.argv[1:])
