"""The committed nginx configuration before two replicas on loopback. Linux only: it uses 127.0.0.2 and 127.0.0.3."""

import os
import shutil
import socket
import socketserver
import struct
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Server, free_port, running, service

CONFIGURATION = Path(__file__).parents[1] / "deploy" / "nginx.conf"
NGINX = shutil.which("nginx", path=os.environ.get("PATH", "") + os.pathsep + "/usr/sbin")


class Cluster(NamedTuple):
    nginx: Server
    replicas: list[Server]
    addresses: list[str]  # what the name `api` stands for; change it to scale
    log: Path


@contextmanager
def _name_server(addresses: list[str]) -> Iterator[int]:
    """Stands in for Docker's, and answers every question with these addresses (RFC 1035, section 4.1)."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            query, connection = self.request
            records = [struct.pack("!HHHIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(each) for each in addresses]
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
            connection.sendto(header + query[12:] + b"".join(records), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def cluster() -> Iterator[Cluster]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # started by root, nginx works as another user
        addresses, replica_port = ["127.0.0.2", "127.0.0.3"], free_port()
        # A killed replica cannot remove its own temporary files.
        replicas = [
            stack.enter_context(service(1, {"TMPDIR": str(folder)}, host=host, port=replica_port)) for host in addresses
        ]
        port, log, text = free_port(), folder / "nginx.log", CONFIGURATION.read_text()
        for committed, local in {
            "/tmp/": f"{folder}/",
            "/dev/stdout": str(log),
            "resolver 127.0.0.11": f"resolver 127.0.0.1:{stack.enter_context(_name_server(addresses))}",
            "listen 8080": f"listen 127.0.0.1:{port}",
            "api:8000": f"api:{replica_port}",
        }.items():
            if committed not in text:
                raise RuntimeError(f"{CONFIGURATION} no longer has {committed!r}")
            text = text.replace(committed, local)
        (folder / "nginx.conf").write_text(text)
        command = [NGINX, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
        nginx = stack.enter_context(running(command, port, log=stack.enter_context(log.open("ab"))))
        yield Cluster(nginx, replicas, addresses, log)
