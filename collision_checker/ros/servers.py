"""Services that are answered on threads of their own, so that a slow request holds up nothing else."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from ..monitor.faults import log
from .raw_requests import type_to_take
from .waiting import Waiter


class ThreadedServer:
    def __init__(self, node: Node, kind: Any, name: str, answer: Callable[[Any, Any], Any]) -> None:
        self._kind, self._answer = kind, answer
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
        response = self._kind.Response()  # as it is, it says UNKNOWN and not free
        try:
            if isinstance(request, BaseException):
                raise request
            response = self._answer(request, self._kind.Response())
        finally:
            self._service.send_response(response, header)
