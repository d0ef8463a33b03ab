"""Messages as bytes, to and from arrays. rclpy takes 20 ms to turn 1,000 poses into Python objects."""
