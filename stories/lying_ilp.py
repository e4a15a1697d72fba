#!/usr/bin/env python3
"""The command that solves a lying riddle as an integer program."""

import sys

from lying.reference.ilp import main

if __name__ == "__main__":
    sys.exit(main())
