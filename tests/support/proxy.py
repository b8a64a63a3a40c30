"""A proxy on loopback that speaks HTTP and SOCKS5. Whatever the host, it relays to one local port."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Relay(BaseRequestHandler):
    def handle(self):
        client = self.request
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            if client.recv(1, socket.MSG_PEEK) == b"\x05":
                client.recv(100)
                client.sendall(b"\x05\x00")  # no password is needed
                client.recv(300)
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))  # connected
            other = {client: target, target: client}
            while data := (source := select.select(other, [], [])[0][0]).recv(2**16):
                other[source].sendall(data)


@contextmanager
def proxy_to(port):
    """Yields the proxy's host and port."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Relay) as server:
        server.target_port, server.daemon_threads = port, True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
