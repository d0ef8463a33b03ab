# Installs <distribution>[_through_poses][_guarded].xml, from the two trees that are written by hand.

function(write_variants name tree passed_goals)
  string(REGEX REPLACE "<ComputePathToPose goal=\"{goal}\"([^>]*)>"
    "<Sequence>${passed_goals}<ComputePathThroughPoses goals=\"{goals}\"\\1></Sequence>" through "${tree}")
  string(REPLACE "error_code := 208" "error_code := 308" through "${through}")
  foreach(variant "${name}" "${name}_through_poses")
    string(REGEX REPLACE "<!-- With the guard: ([^\n]*) -->" "\\1" guarded "${tree}")
    foreach(file "${variant}" "${variant}_guarded")
      # Lyrical knows a tree by its id, which must be its own.
      string(REPLACE "\"NavigateWhileFree\"" "\"NavigateWhileFree_${file}\"" tree "${tree}")
      file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/behavior_trees/${file}.xml "${tree}")
      set(tree "${guarded}")
    endforeach()
    set(tree "${through}")
  endforeach()
endfunction()

foreach(name humble jazzy)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launch/behavior_trees/${name}.xml)
  file(READ launch/behavior_trees/${name}.xml ${name})
endforeach()
set(passed_goals "<RemovePassedGoals input_goals=\"{goals}\" output_goals=\"{goals}\" radius=\"0.7\"/>")
write_variants(humble "${humble}" "${passed_goals}")
write_variants(jazzy "${jazzy}" "${passed_goals}")

# From Kilted on an error has a message, and each waypoint a status.
string(REGEX REPLACE "error_code_id=\"{([a-z_]*)_code}\"" "\\0 error_msg=\"{\\1_msg}\"" later "${jazzy}")
string(REPLACE "error_code := 208" "error_code := 208; compute_path_error_msg := \
'collision_checker could not prove any plan free. Its log says what is in the way'" later "${later}")
string(REPLACE "/>" " input_waypoint_statuses=\"{waypoint_statuses}\" \
output_waypoint_statuses=\"{waypoint_statuses}\"/>" passed_goals "${passed_goals}")

# Kilted's condition aborts the navigation when an answer is late, so it must wait for long.
string(REPLACE "<IsPathValid" "<IsPathValid server_timeout=\"5000\"" kilted "${later}")
write_variants(kilted "${kilted}" "${passed_goals}")

string(REPLACE "<IsPathValid" "<ValidatePath" lyrical "${later}")
string(REPLACE "<RoundRobin" "<RoundRobin wrap_around=\"true\"" lyrical "${lyrical}")
# Its stock trees say which of several plugins is meant, and so must ours.
foreach(plugin "GoalChecker;goal_checker;general_goal_checker" "ProgressChecker;progress_checker;progress_checker"
    "PathHandler;path_handler;PathHandler")
  list(POP_FRONT plugin node port default)
  string(REPLACE "<ControllerSelector"
    "<${node}Selector default_${port}=\"${default}\" selected_${port}=\"{${port}}\"/><ControllerSelector"
    lyrical "${lyrical}")
  string(REPLACE "<FollowPath " "<FollowPath ${port}_id=\"{${port}}\" " lyrical "${lyrical}")
endforeach()
write_variants(lyrical "${lyrical}" "${passed_goals}")

install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/behavior_trees DESTINATION share/${PROJECT_NAME}/launch)
