"""Whatever state the cache is in, the library starts and answers rightly."""

import os
import platform
import re

import pytest

from .installs import INNER, OUTER, Install, kernels_in

COMPILED, LOADED = [1, "compiled"], [1, "loaded"]


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_a_second_start_loads_what_the_first_compiled_and_an_upgrade_does_not(install):
    assert install.run() == COMPILED
    assert install.run() == LOADED
    install.edit("core/small_helpers.py", "return 1", "return 11")
    assert install.run() == [11, "compiled"]


def test_an_upgrade_of_a_helper_outside_core_renews_the_kernels_outside_core(install):
    assert install.run() == install.run(OUTER) == COMPILED
    assert install.run(OUTER) == LOADED
    install.edit("engine/small_helpers.py", "return number", "return 10 + number")
    (install.package / "removed.py").symlink_to("nowhere.py")
    assert install.run(OUTER) == [11, "compiled"]
    assert install.run() == LOADED


def test_a_kernel_outside_the_package_is_renewed_when_its_file_changes(install):
    program = OUTER.replace("collision_checker.monitor.small import inner,", "trial import")
    for answer in (1, 2):
        source = (
            f"from collision_checker.core.runtime.decorators import *\nouter = kernel(lambda _: {answer})"
        )
        (install.package.parent / "trial.py").write_text(source)
        assert install.run(program) == [answer, "compiled"]


def test_the_cache_follows_the_content_and_not_its_place_or_dates(install):
    install.run(OUTER)
    install.move()
    os.utime(install.package / "monitor/small.py", (0, 0))
    (install.package / "msg").mkdir()
    (install.package / "msg/_generated.py").touch()
    assert install.run(OUTER) == LOADED


@pytest.mark.parametrize("setting", [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_other_settings_get_other_kernels(install, setting):
    assert install.run() == install.run(**setting) == COMPILED
    assert install.run() == install.run(**setting) == LOADED


def test_other_types_get_another_kernel(install):
    install.run(OUTER)
    assert install.run(OUTER.replace("outer(1)", "outer(1.5)")) == [1.5, "compiled"]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-900] + bytes(9) + b[-891:], lambda b: b[:-1], lambda _: b""]
)
def test_a_corrupt_cache_is_replaced(install, damage):
    install.run(OUTER)
    (file,) = kernels_in(install.home)
    file.write_bytes(damage(file.read_bytes()))
    assert install.run(OUTER) == COMPILED
    assert install.run(OUTER) == LOADED


def test_two_programs_compile_at_once(install):
    assert [install.answer_of(process)[0] for process in [install.start(), install.start()]] == [1, 1]
    assert install.run() == LOADED


def test_a_full_disk_loses_the_cache_and_not_the_kernel(install):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert install.run(limit + INNER) == COMPILED
    assert not [file for file in install.home.rglob("*") if file.is_file()]


def test_without_a_home_the_cache_is_temporary_and_the_install_is_never_written(install):
    install.home.touch()  # not even root can make a folder in a file
    before = sorted(install.package.rglob("*"))
    assert install.run() == COMPILED
    assert install.run() == LOADED
    assert sorted(install.package.rglob("*")) == before


def test_with_nowhere_safe_to_write_it_compiles_in_memory(install):
    install.home.touch()
    open_to_all = install.temporary / f"collision_checker-{os.getuid()}"
    open_to_all.mkdir()
    open_to_all.chmod(0o777)
    assert install.run() == COMPILED
    assert not kernels_in(install.temporary.parent) and "set NUMBA_CACHE_DIR" in install.said


def test_a_first_use_says_in_one_line_how_long_it_compiles_and_a_second_says_nothing(install):
    install.run()
    assert re.fullmatch(r"Compiling .* about \d+ s.*\n", install.said)
    install.run()
    assert install.said == ""


def test_kernels_in_the_install_serve_a_new_user_after_a_move(install):
    install.warm_up("--into-install")
    install.move()
    files = kernels_in(install.package)
    assert install.run() == install.run(OUTER) == LOADED
    assert not install.home.exists()
    assert len(files) == 4 and {file.stat().st_mode for file in files} == {
        (install.package / "core/small.py").stat().st_mode
    }


def test_a_damaged_kernel_in_the_install_is_compiled_for_the_user(install):
    install.warm_up("--into-install")
    damaged = kernels_in(install.package)
    for file in damaged:
        file.write_bytes(b"damaged")
    assert install.run() == COMPILED
    assert install.run() == LOADED
    assert {file.read_bytes() for file in damaged} == {b"damaged"}


def test_building_an_install_again_compiles_only_what_changed_and_removes_the_old(install):
    install.warm_up("--into-install")
    install.edit("engine/small_helpers.py", "return number", "return 10 + number")
    assert install.warm_up("--into-install")[1:] == ["Compiling 1/1: monitor.small.outer"]
    assert len(kernels_in(install.package)) == 4
    assert install.run(OUTER) == [11, "loaded"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the features are those of x86")
def test_kernels_are_loaded_on_any_cpu_that_has_their_features_and_on_no_other(install):
    features = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
    install.warm_up("--into-install", NUMBA_CPU_FEATURES=features)
    assert install.run() == install.run(NUMBA_CPU_NAME="nehalem", NUMBA_CPU_FEATURES=features) == LOADED
    lesser = features.replace("+sse4.2", "-sse4.2")
    assert install.run(NUMBA_CPU_NAME="penryn", NUMBA_CPU_FEATURES=lesser) == COMPILED
