"""Runs the private Redis server, and stops it if the commands that used it were all killed.

It is a script that imports only the standard library, so that it starts at once. Arguments: the folder of
the lock files, then the server's command line.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Held by whoever is joining, leaving or stopping the server.
GATE = "gate.lock"
# Shared by the commands. The system releases a killed one's share.
USERS = "users.lock"
# Held by this process and the server.
SERVER = "server.lock"
# A link to the socket, which lies elsewhere because its path may be only about 100 bytes long.
SOCKET = "socket"
LOG = "server.log"
STOP_SECONDS = 3


@contextmanager
def holding(lock: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    with lock.open("a") as file:
        fcntl.flock(file, mode)
        yield file.fileno()


def is_held(lock: Path) -> bool:
    with suppress(BlockingIOError), holding(lock, fcntl.LOCK_EX | fcntl.LOCK_NB):
        return False
    return True


def watch(server: subprocess.Popen[bytes], folder: Path) -> bool:
    """Wait until the server ends. Returns whether it was killed while still needed."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            return server.wait(0.5) < 0 and folder.exists() and is_held(folder / USERS)
        try:
            with holding(folder / GATE, fcntl.LOCK_EX | fcntl.LOCK_NB):
                if not is_held(folder / USERS):
                    return stop(server)
        except BlockingIOError:
            continue
        except FileNotFoundError:
            return stop(server)


def stop(server: subprocess.Popen[bytes]) -> bool:
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(STOP_SECONDS)
    # Every confirmed write is already on disk.
    server.kill()
    server.wait()
    return False


def mend_torn_log(program: str, folder: Path) -> bool:
    """Cuts off a last batch that was only partly written, and so never confirmed. Returns whether it did."""
    with suppress(FileNotFoundError):
        if b"Unexpected end of file" in (folder / LOG).read_bytes().strip().rpartition(b"\n")[2]:
            # The server's program is also the checker, when it is run under that name.
            checker = ["redis-check-aof", "--fix", f"{folder}/appendonlydir/appendonly.aof.manifest"]
            return subprocess.run(checker, executable=program, input=b"y\n").returncode == 0
    return False


def main(folder: Path, command: list[str]) -> None:
    socket_folder = (folder / SOCKET).readlink().parent
    # Standard input is the held SERVER lock, which the server inherits.
    while watch(subprocess.Popen(command), folder) or mend_torn_log(command[0], folder):
        pass
    os.close(sys.stdin.fileno())
    shutil.rmtree(socket_folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
