"""The ROS 2 node: adapters around the monitor. Nothing outside this package imports ROS."""
