"""The gm command."""

import os
import signal
import sys

from . import _native
from ._symbols import share_symbols


def main() -> int:
    """Runs the command line of this process, and returns the exit status."""
    # Python's own handlers would wait for the command to end, and turn a closed pipe into an error.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    share_symbols()
    # The extension encodes as UTF-8, so this gives it the bytes that were typed in any locale.
    words = [os.fsencode(word).decode(errors="surrogateescape") for word in sys.argv[1:]]
    return _native.main(words)


if __name__ == "__main__":
    sys.exit(main())
