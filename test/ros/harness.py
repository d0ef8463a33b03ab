"""Starts the node as a process of its own, and talks to it over DDS."""

import importlib.util
import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from collision_checker.msg import PathResult
from collision_checker.srv import CheckPath, CheckPaths

from . import messages

HAS_TF2 = importlib.util.find_spec("tf2_ros") is not None
UNKNOWN, FREE, COLLISION = PathResult.UNKNOWN, PathResult.FREE, PathResult.COLLISION

RELIABLE = QoSProfile(depth=4000)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

PATIENCE = 30.0
PATIENCE_TO_COMPILE = 900.0
_ROOT = Path(__file__).parents[2]
_serials = itertools.count()


class RunningNode:
    """`prelude` is Python that runs in the node's process first. `env` adds to its environment."""

    NAME, RESULTS = "collision_checker", ("~/result", PathResult)

    def __init__(
        self, folder, params_file=None, tf=False, prelude="", env=None, namespace=None, **parameters
    ):
        self.namespace = namespace or f"/test_{os.getpid()}_{next(_serials)}"
        self._folder, self._diagnostics, self._is_stopped = folder, None, False
        self._is_slow = parameters.get("check_rate", 1) < 1
        self._publishers, self._clients, self._static = {}, {}, {}
        self.client = rclpy.create_node("tester", namespace=self.namespace, start_parameter_services=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.client)
        self.results = self.listen(*self.RESULTS)

        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}"]
        for topic in ("tf", "tf_static", "clock"):
            arguments += ["-r", f"/{topic}:={self.namespace}/{topic}"]
        if params_file:
            arguments += ["--params-file", str(params_file)]
        if parameters:
            overrides = {f"{self.namespace}/{self.NAME}": {"ros__parameters": parameters}}
            (folder / "parameters.yaml").write_text(yaml.safe_dump(overrides))
            arguments += ["--params-file", str(folder / "parameters.yaml")]
        tree = "None"
        if tf and not HAS_TF2:
            prelude += "\nfrom collision_checker.monitor.transform_buffer import TransformBuffer"
            tree = "TransformBuffer()"
        program = f"{prelude}\nfrom collision_checker.ros.main import main"
        program += f"\nraise SystemExit(main({tree}, {self.NAME!r}))"
        with (folder / "log.txt").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", program, *arguments],
                stdout=log,
                stderr=log,
                cwd=_ROOT,
                env={**os.environ, "ROS_LOG_DIR": str(folder), **(env or {})},
            )

    @property
    def log(self):
        return (self._folder / "log.txt").read_text()

    def wait_until_ready(self):
        self.until(lambda: "Ready" in self.log, PATIENCE_TO_COMPILE)
        self.until(lambda: self.results or self._is_slow)

    def failure(self):
        """The log of a node that must refuse to start."""
        assert self.process.wait(PATIENCE_TO_COMPILE) == 2
        assert "Traceback" not in self.log
        return self.log

    def freeze(self):
        """Returns once it has stopped: on a busy machine its threads can outrun the signal."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def stop(self, number=signal.SIGINT):
        """Returns the exit code."""
        self._is_stopped = True
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def close(self):
        self._executor.shutdown()
        self.client.destroy_node()
        self.stop()

    def spin(self, seconds=0.01):
        self._executor.spin_once(timeout_sec=seconds)

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while True:
            outcome = condition()
            if outcome:
                return outcome
            assert self._is_stopped or self.process.poll() is None, f"the node has exited:\n{self.log}"
            assert time.monotonic() < deadline, f"gave up. Last result: {self.results[-1:]}\n{self.log}"
            self.spin()

    def _resolve(self, name):
        return name.replace("~", self.NAME)

    def listen(self, topic, kind, qos=RELIABLE):
        inbox = []
        self.client.create_subscription(
            kind, self._resolve(topic), lambda message: inbox.append(message), qos
        )
        return inbox

    def publisher(self, topic, kind, qos=RELIABLE):
        """Once the node has subscribed to it."""
        if topic not in self._publishers:
            self._publishers[topic] = self.client.create_publisher(kind, topic, qos)
            self.until(self._publishers[topic].get_subscription_count)
        return self._publishers[topic]

    def unpublish(self, topic):
        self.client.destroy_publisher(self._publishers.pop(topic))

    def publish(self, topic, message, qos=RELIABLE):
        """`message` may be a pair of a type and bytes. If reliable, the node has it when this returns."""
        kind, content = message if isinstance(message, tuple) else (type(message), message)
        publisher = self.publisher(topic, kind, qos)
        publisher.publish(content)
        self.wait_until_heard(publisher)

    def wait_until_heard(self, *publishers):
        self.until(lambda: all(p.wait_for_all_acked(rclpy.duration.Duration(seconds=1)) for p in publishers))

    def result(self, condition=lambda result: True, **fields):
        """The next result that has these fields and meets the condition."""
        seen = len(self.results)

        def find():
            nonlocal seen
            fresh, seen = self.results[seen:], len(self.results)
            return [r for r in fresh if all(getattr(r, k) == v for k, v in fields.items()) and condition(r)]

        return self.until(find)[0]

    def plan(self, poses, frame="map", stamp=None):
        """Publish poses or a Path, and return the first result for it."""
        stamp = messages.now() if stamp is None else stamp
        path = poses if isinstance(poses, PathMessage) else messages.path(poses, frame, stamp)
        self.publisher("plan", PathMessage).publish(path)
        return self.result(path_stamp=path.header.stamp)

    def service(self, name, kind):
        if name not in self._clients:
            self._clients[name] = self.client.create_client(kind, self._resolve(name))
            self.until(self._clients[name].service_is_ready)
        return self._clients[name]

    def call(self, name, kind, request):
        future = self.service(name, kind).call_async(request)
        self.until(future.done)
        return future.result()

    def check_path(self, poses, frame="map", **overrides):
        path = poses if isinstance(poses, PathMessage) else messages.path(poses, frame)
        request = CheckPath.Request(path=path, **{name: [value] for name, value in overrides.items()})
        return self.call("~/check_path", CheckPath, request).result

    def check_paths(self, paths, **fields):
        request = paths if isinstance(paths, CheckPaths.Request) else messages.batch(paths, **fields)
        return self.call("~/check_paths", CheckPaths, request)

    def set(self, **values):
        """Set one parameter."""
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        (result,) = self.call(
            "~/set_parameters", SetParameters, SetParameters.Request(parameters=parameters)
        ).results
        return result

    def set_clock(self, seconds):
        """For a node with use_sim_time. Returns the first result at that time."""
        clock = Clock(clock=messages.header(stamp=round(seconds * messages.SECOND)).stamp)
        seen = len(self.results)

        def has_ticked():
            self.publisher("clock", Clock).publish(clock)
            time.sleep(0.005)
            return [result for result in self.results[seen:] if result.header.stamp == clock.clock]

        return self.until(has_ticked)[0]

    def diagnostic(self, subject, condition=lambda status: True):
        """The next status of this subject that meets the condition. `values` is a dict."""
        if self._diagnostics is None:
            self._diagnostics = self.listen("/diagnostics", DiagnosticArray)
        self._diagnostics.clear()

        def find():
            statuses = [
                SimpleNamespace(level=s.level, message=s.message, values={v.key: v.value for v in s.values})
                for message in self._diagnostics
                for s in message.status
                if s.name == f"{self.namespace}/{self.NAME}: {subject}"
            ]
            return list(filter(condition, statuses))

        return self.until(find)[0]

    def set_transform(self, parent, child, pose, stamp=None):
        """Where `child` stands in `parent`, as x, y and yaw. With no stamp it is static."""
        message = TransformStamped(header=messages.header(parent, stamp or 0), child_frame_id=child)
        message.transform.translation.x, message.transform.translation.y = float(pose[0]), float(pose[1])
        message.transform.rotation = messages.pose(*pose).orientation
        if stamp is None:
            self._static[child] = message
            self.publish("tf_static", TFMessage(transforms=list(self._static.values())), LATCHED)
        else:
            self.publish("tf", TFMessage(transforms=[message]))
