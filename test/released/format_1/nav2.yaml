/**:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_link
    footprint_topic: local_costmap/published_footprint
    from_robot: true
    heading: auto
    serve_is_path_valid: true
    sources: [global_costmap, local_costmap]
    global_costmap:
      type: costmap
      topic: global_costmap/costmap
      unknown: free
      outside: blocked
      cell_shape: center
    local_costmap:
      type: costmap
      topic: local_costmap/costmap
      unknown: free
      outside: free
      cell_shape: center
