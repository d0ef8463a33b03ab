# For nav2.launch.py, beside a stock Nav2 robot. nav2_bringup.launch.py needs no such file: see docs/nav2.md.
/**:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_link
    # AMCL sends its transform once for each scan, which may be only five times a second.
    transform_tolerance: 0.5
    # Nav2's own footprint, padding included.
    footprint_topic: local_costmap/published_footprint

    # `plan` is only the planner's latest output. This is what the controller is driving: the first from
    # Regulated Pure Pursuit and DWB, and the others from MPPI if it has `visualize: true`.
    local_plan_topics: [received_global_plan, transformed_global_plan, controller_server/transformed_global_plan]

    # What the robot has already driven no longer matters.
    from_robot: true
    # NavFn leaves yaws unset. Use "given" if the robot strafes or reverses along such a plan.
    heading: auto
    # Its 2.5 cm steps zigzag, and the controller does not.
    heading_window: 0.6
    # As the controller server's goal checker. Never set more here than there.
    xy_goal_tolerance: 0.25
    yaw_goal_tolerance: 0.25
    # How far the controller drives on from there. Set 0.05 for Regulated Pure Pursuit, and 0.25 for MPPI.
    goal_overshoot: 0.15
    # A robot may leave a wall, also one that localisation puts it slightly into.
    start: leave
    # With more heading error, Regulated Pure Pursuit turns on the spot. MPPI drives off with up to 1.57.
    pull_away_angle: 0.785
    # A robot that is farther than this from a plan is driving another.
    max_deviation: 1.0
    # Nav2's planner server has a service of the same name, which must be moved aside.
    serve_is_path_valid: true

    sources: [global_costmap, local_costmap]
    global_costmap:
      type: costmap
      topic: global_costmap/costmap
      # As the planner's allow_unknown: true. Use "blocked" if that is false.
      unknown: free
      # Use "free" if this costmap is a rolling window too.
      outside: blocked
      # Nav2 measures to a cell's centre. "square" is exact, and rejects more of its plans.
      cell_shape: center
    local_costmap:
      type: costmap
      topic: local_costmap/costmap
      unknown: free
      # Every plan leaves this rolling window.
      outside: free
      cell_shape: center
