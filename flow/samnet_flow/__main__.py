"""`python -m samnet_flow` is the `samnet` command."""

import sys

from samnet_flow.cli import main

if __name__ == "__main__":
    sys.exit(main())
