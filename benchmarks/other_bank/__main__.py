"""Write the export of an invented Portuguese bank. The labels in truth.csv are the generator's own.

Usage: python -m benchmarks.other_bank SEED FOLDER
"""

import argparse
from pathlib import Path

from .bank import Bank
from .export import write
from .life import populate
from .look_alikes import add_look_alikes
from .schemes import plant_schemes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    bank = Bank(arguments.seed)
    populate(bank)
    add_look_alikes(bank)
    plant_schemes(bank)
    write(bank, arguments.folder)


if __name__ == "__main__":
    main()
