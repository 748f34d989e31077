"""The gm command."""

import os
import signal
import sys

from . import _native
from ._symbols import share_symbols


def main() -> int:
    # Python's own handlers would wait for the command to end, and turn a closed pipe into an error.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    share_symbols()
    return _native.main([os.fsencode(word).decode(errors="surrogateescape") for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
