# Sourced by scripts/demo, scripts/test and the node's benchmarks. Leaves a shell in which the package is
# built and ROS talks only to this machine. All that it makes is kept in .cache/, and reused.
#
#   source scripts/environment.sh && prepare [test]

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
REQUIREMENTS=$ROOT/scripts/requirements
export COLLISION_CHECKER_COMPILE_KERNELS=${COLLISION_CHECKER_COMPILE_KERNELS:-ON}

fail() {
  echo "error: $*" >&2
  return 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  "$@" >"$WORKSPACE/last.log" 2>&1 || { cat "$WORKSPACE/last.log" >&2; fail "this failed: $*"; }
}

check_tools() {
  local missing=""
  command -v cmake >/dev/null || missing+=" cmake"
  command -v "${CXX:-c++}" >/dev/null && command -v make >/dev/null || missing+=" build-essential"
  python3 -c 'import ensurepip' 2>/dev/null || missing+=" python3-venv"
  python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    missing+=" python3-dev"
  [[ -z $missing ]] || fail "tools are missing. On Debian or Ubuntu: sudo apt install$missing"
}

# Installs one list of requirements with the given pip options, unless that has been done.
install_once() {
  local list=$REQUIREMENTS/$1.txt stamp=$WORKSPACE/env/$1.installed
  shift
  cat "$list" "$REQUIREMENTS/pins.txt" | cmp -s - "$stamp" && return
  echo "Installing ${list#"$ROOT"/} into ${WORKSPACE#"$ROOT"/}/env ..." >&2
  quietly python3 -m pip install -r "$list" "$@" && cat "$list" "$REQUIREMENTS/pins.txt" >"$stamp"
}

enter_environment() {
  mkdir -p "$WORKSPACE" && touch "$ROOT/.cache/COLCON_IGNORE" || return
  # A virtual environment does not survive a move of its folder, and nor does a CMake build.
  if [[ $(cat "$WORKSPACE/location" 2>/dev/null) != "$WORKSPACE" ]]; then
    rm -rf "${WORKSPACE:?}"/* && python3 -m venv "$@" "$WORKSPACE/env" || return
    echo "$WORKSPACE" >"$WORKSPACE/location"
  fi
  export VIRTUAL_ENV=$WORKSPACE/env PATH=$WORKSPACE/env/bin:$PATH
}

use_sourced_ros() {
  WORKSPACE=$ROOT/.cache/$ROS_DISTRO
  enter_environment --system-site-packages || return
  # ROS's messages are compiled against the system's NumPy, so pip must keep it.
  python3 -c 'import numpy; print("numpy==" + numpy.__version__)' >"$WORKSPACE/keep.txt" || return
  for list in node "$@"; do install_once "$list" -c "$WORKSPACE/keep.txt" || return; done
  python3 -c 'import colcon_ros' 2>/dev/null || quietly python3 -m pip install colcon-common-extensions
}

use_ros_wheels() {
  python3 -c 'import platform as p, sys
sys.exit((p.system(), p.machine()) != ("Linux", "x86_64") or not (3, 10) <= sys.version_info < (3, 14))' ||
    fail "no ROS 2 is sourced, and its wheels need Linux on x86-64 with Python 3.10 to 3.13" || return
  WORKSPACE=$ROOT/.cache/wheels
  enter_environment || return
  for list in node ros "$@"; do install_once "$list" -c "$REQUIREMENTS/pins.txt" || return; done
  # These files name include folders of the machine that built the wheels.
  grep -lZ '"/opt/python' "$VIRTUAL_ENV"/share/*/cmake/export_*__rosidl_generator_pyExport.cmake |
    xargs -0r sed -i 's|"/opt/python[^"]*"|""|' || true
  export AMENT_PREFIX_PATH=$VIRTUAL_ENV CMAKE_PREFIX_PATH=$VIRTUAL_ENV
  # The wheels set their library path once, and tell child processes so through this.
  unset _ROS_WHEELS_BOOTSTRAP_COMPLETE
}

colcon_here() {
  python3 -m colcon --log-base "$WORKSPACE/log" "$@" \
    --build-base "$WORKSPACE/build" --install-base "$WORKSPACE/install"
}

# Builds the packages in the given folders and puts them on this shell's paths.
build() {
  quietly colcon_here build --paths "$@" --symlink-install \
    --cmake-args "-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python3" \
    "-DCOLLISION_CHECKER_COMPILE_KERNELS=$COLLISION_CHECKER_COMPILE_KERNELS" &&
    source "$WORKSPACE/install/local_setup.bash"
}

# Builds the tests' stand-ins for the message packages that ROS lacks: all, or those that match a pattern.
build_stand_ins() {
  local folders
  mapfile -t folders < <(python3 "$ROOT/test/ros/interfaces/write_packages.py" "$WORKSPACE/interfaces" | grep -E "${1:-.}")
  ((${#folders[@]} == 0)) || build "${folders[@]}"
}

prepare() {
  check_tools || return
  if [[ -n ${ROS_DISTRO:-} ]] && python3 -c 'import rclpy' 2>/dev/null; then
    use_sourced_ros "$@" || return
  else
    use_ros_wheels "$@" || return
  fi
  echo "Building ..." >&2
  build "$ROOT" || return
  PROGRAMS=$WORKSPACE/install/collision_checker/lib/collision_checker

  export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_DOMAIN_ID=$((20 + RANDOM % 80))
  [[ ${ROS_DISTRO:-} != humble ]] || export ROS_LOCALHOST_ONLY=1
  unset ROS_STATIC_PEERS ROS_DISCOVERY_SERVER
}
