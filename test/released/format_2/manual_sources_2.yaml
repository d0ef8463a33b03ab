/**/collision_checker:
  ros__parameters:
    robot_radius: 0.3
    sources: [scan, camera]
    scan: {type: scan, timeout: 0.3, self_filter: true}
    camera: {type: pointcloud, topic: camera/depth/points, min_height: 0.05, max_height: 1.2}
