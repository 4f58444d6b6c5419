"""Lets `python -m tomlplay` stand for the `tomlplay` command."""

import sys

from tomlplay.cli import main

if __name__ == "__main__":
    sys.exit(main())
