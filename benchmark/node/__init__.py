"""The node, measured from outside over real DDS."""
