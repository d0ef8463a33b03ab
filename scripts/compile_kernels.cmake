# The last step of the install. It uses the first python3 in PATH, as the nodes do.
set(site "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}")
message(STATUS "Compiling the kernels into ${site}/collision_checker")
execute_process(
  COMMAND python3 -m collision_checker warm-up --into-install
  WORKING_DIRECTORY "${site}"
  RESULT_VARIABLE status
  OUTPUT_QUIET
  ERROR_VARIABLE said
)
# numba may be in an environment that is entered only after the build.
if(NOT status EQUAL 0)
  message(WARNING "The kernels are not compiled, so each node's first start will do that:\n${said}")
endif()
