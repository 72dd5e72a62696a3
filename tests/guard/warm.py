"""Hands this Python's command to warm_server.py, which has already imported the libraries.

The command runs in a fork of that server, with this process's arguments, environment, folder, streams and
process group. This process waits, passes signals on, and ends as the fork did.
"""

import _signal
import _socket  # `signal` and `socket` are slow to import, and this process does little else
import marshal
import os
import sys

STOPS = (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP)


def address(name):
    """A Python of another session, environment or set of options finds nobody here, and runs as usual."""
    alike = (os.getsid(0), os.stat(sys.prefix).st_ino, *sys.flags, sys.stdout.write_through)  # noqa: PTH116
    return f"\0{name} {hash(alike)}"


def hand_over(name):
    """Returns only if the command has to run in this process after all."""
    words = sys.orig_argv[1:]
    plain = words and (words[0] in ("-", "-c", "-m") or not words[0].startswith("-"))
    only_streams = len(os.listdir("/proc/self/fd")) == 4  # noqa: PTH208 (the fourth is this listing)
    if not (plain and only_streams):
        return
    server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    if server.connect_ex(address(name)):
        server.close()
        return

    request = {
        "words": words,
        "environ": dict(os.environ),
        "folder": os.getcwd(),  # noqa: PTH109
        "group": os.getpgrp(),
        "path": sys.path,
        "ignored": [number for number in STOPS if _signal.getsignal(number) == _signal.SIG_IGN],
    }
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    server.sendmsg([marshal.dumps(request)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    for number in STOPS:
        _signal.signal(number, lambda number, _: server.send(bytes([number])))

    code = int(server.recv(16))
    if code < 0:
        for number in STOPS:
            _signal.signal(number, _signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
