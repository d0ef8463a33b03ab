"""Services that are answered on threads of their own, so that a slow request holds up nothing else."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node

from ..monitor.faults import log
from .raw_requests import type_to_take


class ThreadedServer(CallbackGroup):
    """The executor only notices a request, and leaves the service alone until its thread has answered."""

    def __init__(self, node: Node, kind: Any, name: str, answer: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self._kind, self._answer = kind, answer
        self._wake = node.create_guard_condition(lambda: None)
        self._requested, self._is_busy, self._is_stopping = threading.Semaphore(0), False, False
        self._request_type = type_to_take(kind.Request)
        self._service = node.create_service(kind, name, answer, callback_group=self)
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def can_execute(self, entity: Any) -> bool:
        return not self._is_busy

    def beginning_execution(self, entity: Any) -> bool:
        self._is_busy = True
        self._requested.release()
        return False

    def stop(self) -> None:
        self._is_stopping = True
        self._requested.release()
        self._thread.join()

    def _serve(self) -> None:
        while self._requested.acquire() and not self._is_stopping:
            try:
                self._answer_one()
            except Exception:
                log.exception(f"unexpected error in {self._thread.name}:")
            self._is_busy = False
            self._wake.trigger()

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
