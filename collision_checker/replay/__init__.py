"""A bag in the place of DDS: what a node would have decided on a recorded drive."""
