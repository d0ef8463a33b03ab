"""All that a node decides, without ROS. It reads no clock and owns no socket.

A `Monitor` receives messages as bytes and gives immutable snapshots, against which `check` checks paths.
"""
