"""A TCP relay in front of a test server, to make the network slow or faulty."""

import asyncio
import threading
import time
from contextlib import suppress


class Relay:
    """`delay` is the seconds of a round trip. Once a client has sent `trigger`, its connection is cut or stalls."""

    def __init__(self, server, delay=0.0):
        self.server = server
        self.delay = delay
        self.trigger = None
        self.stalls = False
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever)

    def __enter__(self):
        self.listener = self.loop.run_until_complete(asyncio.start_server(self.relay, "127.0.0.1", 0))
        self.port = self.listener.sockets[0].getsockname()[1]
        self.thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.close(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def url(self, database):
        return database.url.replace(f":{self.server.port}/", f":{self.port}/")

    async def close(self):
        self.listener.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def relay(self, from_client, to_client):
        with suppress(OSError, asyncio.CancelledError):
            try:
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server.port)
                await asyncio.gather(self.forward(from_client, to_server), self.forward(from_server, to_client))
            finally:
                to_client.close()

    async def forward(self, reader, writer):
        in_flight = asyncio.Queue()

        async def deliver():
            with suppress(OSError):
                while item := await in_flight.get():
                    await asyncio.sleep(item[0] - time.monotonic())
                    writer.write(item[1])
                    await writer.drain()

        delivery = asyncio.create_task(deliver())
        try:
            while data := await reader.read(1 << 20):
                if self.trigger and self.trigger in data:
                    if self.stalls:
                        await reader.read()
                    break
                in_flight.put_nowait((time.monotonic() + self.delay / 2, data))
            in_flight.put_nowait(None)
            await delivery
        finally:
            writer.close()
