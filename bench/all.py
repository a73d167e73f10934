"""Runs the benchmarks, each beside its peer, and prints one table. A part is a module with `measure(lab)`."""

import argparse
import importlib

from harness import Lab, print_table

PARTS = ["schemas", "rows", "dbhub", "plan_run", "check", "extremes", "studio"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other schemas")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the numbers of tables and rows")
    options = parser.parse_args()
    with Lab(options.seed, options.scale) as lab:
        print_table(figure for part in options.parts for figure in importlib.import_module(part).measure(lab))


if __name__ == "__main__":
    main()
