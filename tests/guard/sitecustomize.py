"""Refuses every host but this one, in the tests and in each Python process that they start."""

import gc
import os
import sys

LOOPBACK = ("127.0.0.1", "::1", "localhost", b"127.0.0.1", b"localhost", "", None)


def loopback_only(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in LOOPBACK:
        raise ConnectionRefusedError(f"tests may only talk to loopback, not to {host}")


sys.addaudithook(loopback_only)

# As in dayflow.cli.main, and for its reason: most of these processes import an SDK and soon end.
gc.set_threshold(50_000)

if __name__ == "sitecustomize" and (server := os.environ.get("WARM_PYTHON")):
    import warm

    warm.hand_over(server)
