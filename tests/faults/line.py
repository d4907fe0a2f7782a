"""A loopback proxy in front of one of the tests' own servers, which cuts the line at a chosen moment."""

import re
import select
import socket
import threading
from contextlib import ExitStack, suppress
from itertools import count

from airflow_governance.model.errors import FailedCheckError, GovernanceError, UsageError


class Line(ExitStack):
    def __init__(self, port):
        super().__init__()
        self._server, self._listener = port, self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.callback(self._listener.shutdown, socket.SHUT_RDWR)
        self.port = self._listener.getsockname()[1]
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self._pattern, self.was_cut, self._is_down = None, False, False

    def cut_at(self, pattern, number=0, answered=None, stays_down=True):
        """
        :param number: How many requests that match are let through first.
        :param answered: How many bytes of the answer arrive. With None, the server doesn't even get the request.
        """
        self.mend()
        self._pattern, self._passes = re.compile(pattern, re.DOTALL), number
        self._answered, self._stays_down = answered, stays_down

    def each_cut(self, pattern, work, **how):
        """Try the work with a cut at each request that matches, and give each try's error, with the line mended."""
        for number in count():
            self.cut_at(pattern, number, **how)
            error = failure_of(work)
            was_cut = self.was_cut
            self.mend()
            if not was_cut:
                assert number, "no request matched"
                assert error is None
                return
            yield error

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._server)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            left = None
            while True:
                ready = select.select([client, server], [], [])[0][0]
                data = ready.recv(2**16)
                if not data or self._is_down:
                    return None if left is None else self._cut()
                if ready is client:
                    if self._is_chosen(data) and (left := self._answered) is None:
                        return self._cut()
                    server.sendall(data)
                    continue
                if left is not None and len(data) > left:
                    self._cut()
                    return client.sendall(data[:left])
                left = left and left - len(data)
                client.sendall(data)

    def _is_chosen(self, request):
        if not (self._pattern and self._pattern.search(request)):
            return False
        self._passes -= 1
        return self._passes == -1

    def _cut(self):
        self.was_cut, self._is_down = True, self._stays_down


def failure_of(work):
    """The message of its error, which has to be one that Airflow retries, that names its cause and quotes no data."""
    try:
        work()
    except GovernanceError as error:
        failure = error
    else:
        return None
    assert not isinstance(failure, UsageError | FailedCheckError), failure
    assert not re.search("Unexpected|@example", str(failure)), failure
    return str(failure)
