cmake_minimum_required(VERSION 3.16)
project(collision_checker)

option(COLLISION_CHECKER_COMPILE_KERNELS "Compile the kernels now, and not at a node's first start" ON)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/GuardState.msg
  msg/Obstacle.msg
  msg/ObstacleArray.msg
  msg/PathResult.msg
  msg/TrackPoint.msg
  srv/CheckPath.srv
  srv/CheckPaths.srv
  DEPENDENCIES builtin_interfaces geometry_msgs nav_msgs std_msgs
)

# Some builds of rosidl export NumPy's include folder, which CMake refuses if it is in a virtual
# environment inside the checkout. No dependent package needs it.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(folders ${PROJECT_NAME}__rosidl_generator_py INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py
      PROPERTY INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${folders}>")
  endif()
endif()

# rosidl has already called ament_python_install_package for this name, so the sources join its folder.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE
  PATTERN *.pyc EXCLUDE
)
install(PROGRAMS scripts/collision_checker_node scripts/velocity_guard scripts/collision_checker_demo
  DESTINATION lib/${PROJECT_NAME}
)
install(DIRECTORY launch resource DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE
  PATTERN behavior_trees EXCLUDE
)

include(scripts/behavior_trees.cmake)

# A node cannot save its bytecode in an install that is read-only.
install(CODE "execute_process(COMMAND python3 -m compileall -q
  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}/${PROJECT_NAME}\")")
if(COLLISION_CHECKER_COMPILE_KERNELS AND NOT CMAKE_CROSSCOMPILING)
  install(CODE "set(PYTHON_INSTALL_DIR \"${PYTHON_INSTALL_DIR}\")")
  install(SCRIPT scripts/compile_kernels.cmake)
endif()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)

  # Runs pytest with one variable set. The first two suites are long, and can run side by side.
  function(add_suite name variable first_path)
    list(JOIN ARGN " " more_arguments)
    ament_add_pytest_test(${name} ${first_path}
      ENV ${variable} "PYTEST_ADDOPTS=--tb=short ${more_arguments}"
        COLLISION_CHECKER_COMPILE_KERNELS=${COLLISION_CHECKER_COMPILE_KERNELS}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      TIMEOUT 1800
    )
  endfunction()

  add_suite(node NUMBA_DISABLE_JIT=0 test/ros)
  add_suite(with_bounds_checks NUMBA_BOUNDSCHECK=1 test/core test/api test/ros/test_fuzz.py)
  add_suite(library NUMBA_DISABLE_JIT=0 test --ignore=test/ros)
  add_suite(without_jit NUMBA_DISABLE_JIT=1 test/core test/api/test_cases.py)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
