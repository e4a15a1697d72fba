"""Lets `python -m dgz` stand for `dgz`, where scripts are not on the PATH."""

import sys

from dgz.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
