/**/collision_checker:
  ros__parameters:
    footprint: "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
    margin: 0.05
    sources: [map, scan]
    map: {type: map}
    scan: {type: scan, timeout: 0.5}
