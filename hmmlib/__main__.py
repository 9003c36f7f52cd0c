"""`python -m hmmlib`, which is the `hmmlib` command."""

import sys

from hmmlib.cli import main

if __name__ == "__main__":
    sys.exit(main())
