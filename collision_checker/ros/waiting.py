"""Waiting for messages and requests without rclpy's executor.

The executor sorts through all of a node's entities twice for each message, which takes longer than a check.
It also hands over one message at a time, and on Humble without what DDS knows of it.
"""

import functools
import threading
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.service import Service
from rclpy.subscription import Subscription


class Waiter(CallbackGroup):
    """The executor leaves this group's subscriptions and services to the one thread that calls `wait`."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._context, self._woken = node.context, GuardCondition(None, self, context=node.context)
        self._subscriptions: tuple[Any, ...] = ()
        self._services: tuple[Service, ...] = ()
        self._thread: int | None = None
        self._wait_set_for: Any = functools.lru_cache(1)(rclpy_implementation.WaitSet)
        self.lock = threading.RLock()  # held for each event's callback

    def add_entity(self, entity: Any) -> None:
        if isinstance(entity, Subscription):
            self._subscriptions += (entity,)
            self.wake()
        elif isinstance(entity, Service):
            self._services += (entity,)

    def can_execute(self, entity: Any) -> bool:
        return False

    def wake(self) -> None:
        """End the present wait, or else the next. The thread that waits need not be woken by itself."""
        if threading.get_ident() != self._thread:
            self._woken.trigger()

    def wait(self, seconds: float | None = None) -> None:
        """Until something can be taken. Calls back for the subscriptions' events, such as a lost message."""
        self._thread, subscriptions, services = threading.get_ident(), self._subscriptions, self._services
        events = [event for subscription in subscriptions for event in subscription.event_handlers]
        wait_set = self._wait_set_for(
            len(subscriptions), 1, 0, 0, len(services), len(events), self._context.handle
        )
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._woken.handle)
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        for service in services:
            wait_set.add_service(service.handle)
        for event in events:
            event.add_to_wait_set(wait_set)
        wait_set.wait(-1 if seconds is None else max(round(seconds * 1e9), 0))
        for event in events:
            if event.is_ready(wait_set) and (status := event.take_data()):
                with self.lock:
                    event.callback(status)
