# All that one source sees. Each message replaces that source's last, and an empty one means all clear.

# When and in which frame they were seen. A zero stamp means on receipt; an empty frame is the global frame.
std_msgs/Header header

Obstacle[] obstacles
