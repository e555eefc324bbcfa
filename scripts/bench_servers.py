"""Slow web servers on loopback, which count what each tool asks of them."""

import asyncio
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Host:
    """The first segment of a request's path names the tool."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.origin = ""
        self.requests: Counter[str] = Counter()
        self.at_once: Counter[str] = Counter()
        self.most_at_once: Counter[str] = Counter()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                tool = head.split(b"/")[1].decode()
                self.requests[tool] += 1
                self.at_once[tool] += 1
                self.most_at_once[tool] = max(self.most_at_once[tool], self.at_once[tool])
                await asyncio.sleep(self.delay)
                self.at_once[tool] -= 1
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        writer.close()


@contextmanager
def loopback_hosts(count: int, delay: float) -> Iterator[list[Host]]:
    loop = asyncio.new_event_loop()
    hosts = [Host(delay) for _ in range(count)]
    for number, host in enumerate(hosts, start=1):
        address = f"127.0.0.{number}"
        server = loop.run_until_complete(asyncio.start_server(host.serve, address, 0))
        host.origin = f"http://{address}:{server.sockets[0].getsockname()[1]}"
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield hosts
    finally:
        loop.call_soon_threadsafe(loop.stop)
