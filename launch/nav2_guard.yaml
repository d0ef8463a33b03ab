# The guard on a stock Nav2 robot. Add your base's braking and delay: velocity_guard.yaml has every setting.
/**/velocity_guard:
  ros__parameters:
    footprint_topic: local_costmap/published_footprint
