"""The quickest of Debian's packages build through `riffle cc`, and pass their tests."""

import sys

from distribution.main import main

if __name__ == "__main__":
    sys.exit(main(["lua", "libdeflate:aarch64"]))
