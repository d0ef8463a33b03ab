# The nodes as the demo runs them. collision_checker.yaml and velocity_guard.yaml explain the parameters.
/**:
  ros__parameters:
    footprint: "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
    margin: 0.15
    map:
      type: map

/**/collision_checker:
  ros__parameters:
    sources: [map, obstacles]
    obstacles:
      timeout: 1.0

/**/velocity_guard:
  ros__parameters:
    sources: [map]
    global_frame: map
    odom_frame: map
    # Names of its own, so that no real robot obeys it.
    robot_base_frame: cart
    odom_topic: cart/odom
    cmd_vel_in_topic: cart/cmd_vel_smoothed
    cmd_vel_out_topic: cart/cmd_vel
    # Too long for a real robot, but the demo may share a busy computer with RViz.
    odom_timeout: 2.0
    transform_tolerance: 2.0
