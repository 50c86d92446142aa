"""A script: runs a command, and ends its own process group once that command or the given parent has ended.

So a server and its children go even where codelake is killed and can clean nothing up.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

ENDED = "codelake: ended with "


def main(parent: int, command: list[str]) -> None:
    try:
        server = subprocess.Popen(command)
        while server.returncode is None and os.getppid() == parent:
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.2)
        code = server.returncode or 0
        print(f"\n{ENDED}{f'exit code {code}' if code >= 0 else f'signal {-code}'}", file=sys.stderr, flush=True)
    except OSError as error:
        print(f"\n{ENDED}{error.strerror}", file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
