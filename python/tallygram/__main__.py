"""The `tallygram` command."""

import signal
import sys

from tallygram import _native


def main() -> None:
    # Python's handler would not run until the command had ended.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = "tallygram" if sys.argv[0].endswith("__main__.py") else sys.argv[0]
    sys.exit(_native.main([program, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
