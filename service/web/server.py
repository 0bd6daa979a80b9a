"""The application under waitress."""

import logging
import socket
import sys
import threading
from collections.abc import Iterable

from waitress.server import create_server

from kg import Workspace
from kg.errors import PathKGError
from kg.readers import MAX_RECORD
from service.web.app import create_app


class Server:
    """Listens as soon as it is made, and answers once it runs."""

    def __init__(self, workspace: Workspace, host: str, port: int, names: Iterable[str] = ()) -> None:
        six = ":" in host
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if six else socket.AF_INET)
        except OSError as error:
            raise PathKGError(f"can't listen on {host} port {port}: {error.strerror}; try another --port") from error
        self.url = f"http://{f'[{host}]' if six else host}:{listener.getsockname()[1]}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            create_app(workspace, (host, *names)),
            sockets=[listener],
            threads=16,  # more than there are query workers, so that slow queries leave room for the rest
            ident="PathKG",
            max_request_body_size=MAX_RECORD,
            inbuf_overflow=sys.maxsize,  # neither a request nor a response is spooled to a file outside the workspace
            outbuf_overflow=sys.maxsize,
            asyncore_use_poll=True,
        )
        self._workspace = workspace

    def run(self) -> None:
        threading.Thread(target=self._workspace.warm_up, daemon=True).start()
        self._server.run()
