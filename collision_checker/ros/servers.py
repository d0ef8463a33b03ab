"""Services that are answered on threads of their own, so that a slow request holds up nothing else."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from ..monitor.faults import log
from .raw_requests import type_to_take
from .waiting import Waiter

_NEARLY = 0.9
"""The answer has yet to travel."""


class ThreadedServer:
    def __init__(
        self, node: Node, kind: Any, name: str, answer: Callable[[Any, Any], Any], patience: float
    ) -> None:
        """An answer that takes about `patience` seconds from when it was asked for is logged."""
        self._kind, self._answer, self._patience = kind, answer, patience
        self._waiter, self._is_stopping = Waiter(node), False
        self._request_type = type_to_take(kind.Request)
        self._service = node.create_service(kind, name, answer, callback_group=self._waiter)
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        self._waiter.wake()
        self._thread.join()

    def _serve(self) -> None:
        while not self._is_stopping:
            try:
                self._waiter.wait()
                self._answer_one()
            except Exception:
                log.exception(f"unexpected error in {self._thread.name}:")

    def _answer_one(self) -> None:
        with self._service.handle:
            request, header = self._service.handle.service_take_request(self._request_type) or (None, None)
        if request is None:
            return
        # Humble does not say when it was sent.
        asked = getattr(header, "source_timestamp", 0) / 1e9 or time.time()
        response = self._kind.Response()  # as it is, it says UNKNOWN and not free
        try:
            if isinstance(request, BaseException):
                raise request
            response = self._answer(request, self._kind.Response())
        finally:
            self._service.send_response(response, header)
        if (seconds := time.time() - asked) > _NEARLY * self._patience:
            log.warning(
                "%s was answered after %.2f s: its caller may have given up", self._thread.name, seconds
            )
