import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.serving import connections, server
from cmtb_plugin.serving.served_models import Models

LIMIT = 100_000


class ChainParser:
    """Hangs each word on the one before it, and fails if two threads are in it at once."""

    seconds = 0.002

    def __init__(self, language):
        self.language = self.segmenter = language
        self.busy, self.sizes = threading.Lock(), []

    def parse_sentences(self, sentences):
        assert self.busy.acquire(blocking=False)
        time.sleep(self.seconds)
        self.busy.release()
        self.sizes.append(sum(map(len, sentences)))
        if any(len(sentence) > 50 for sentence in sentences):
            raise CmtbError("over the limit of 50 words.")
        return [
            replace(one, tags=tuple("X" if tag == "_" else tag for tag in one.tags)).as_tree(
                heads=tuple(range(len(one))), labels=("root", *["dep"] * (len(one) - 1))
            )
            for one in sentences
        ]


@contextmanager
def serving(parsers):
    app = server.create_app(Models(parsers), LIMIT, ["https://editor.example/"], ["Proxy.example"])
    web = connections.web_server(app)
    with connections.listen("127.0.0.1", 0) as listener:
        address = connections.address_of(listener)
        thread = threading.Thread(target=web.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            web.should_exit = True
            thread.join(60)
            assert not thread.is_alive()
