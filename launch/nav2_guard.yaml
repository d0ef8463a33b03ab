# For velocity_guard.launch.py beside Nav2; nav2_bringup.launch.py needs no such file.
# Add your base's braking and delay: velocity_guard.yaml has every setting.
/**/velocity_guard:
  ros__parameters:
    footprint_topic: local_costmap/published_footprint
