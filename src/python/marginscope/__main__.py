"""The ``marginscope`` command."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would outlive the program's, and print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["marginscope", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
