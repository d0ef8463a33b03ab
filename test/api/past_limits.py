"""Asks for too much in each way, under caps on memory and processor time, and prints the refusals as JSON."""

import json
import resource
from pathlib import Path

import numpy as np

import collision_checker as cc
from collision_checker.engine import limits

SPARE_BYTES = 1_500_000_000
SECONDS_EACH = 10


def zeros(*shape, dtype=float):
    """An array of any size that takes no memory until it is copied."""
    return np.broadcast_to(np.zeros((), dtype), shape)


def checker(far=0.0, **settings):
    return cc.Checker([cc.circle(1, (far, 5))], cc.box(1, 1), **settings)


def specks(side):
    return np.tile(np.array([[0, 100], [0, 0]], np.int8), (side // 2, side // 2))


def on_a_budget(scene, **options):
    """Each of these paths alone would take the whole budget."""
    return cc.Checker(scene, cc.box(1, 1), budget=10**6).check_paths(zeros(10**5, 2, 3), **options)[-1]


def heap_of_points(count):
    points = np.random.default_rng(0).uniform((0, 0.55), (0.1, 0.65), (count, 2))
    return cc.Scene.from_arrays(points, np.arange(count + 1))


def long_wait(seconds):
    return [cc.moving(cc.box(1, 1), np.arange(seconds), np.tile((0, 1.1, 0), (seconds, 1)))]


STRAIGHT = [(0, 0, 0), (100, 0, 0)]
FAR = [(9e9, 0, 0), (9e9 + 1, 0, 0)]
HUGE = 10**10

REQUESTS = {
    "obstacles": (lambda: cc.Scene([cc.circle(1)] * (limits.MAX_OBSTACLES + 1)), "limit"),
    "obstacles in an array": (lambda: cc.Scene(zeros(HUGE, 3, 2)), "limit"),
    "obstacles by offsets": (lambda: cc.Scene.from_arrays(zeros(0, 2), zeros(HUGE, dtype=int)), "limit"),
    "vertices": (lambda: cc.Scene.from_arrays(zeros(HUGE, 2), [0, HUGE]), "limit"),
    "vertices of a polygon": (lambda: cc.polygon(zeros(HUGE, 2)), "limit"),
    "vertices of many shapes": (lambda: cc.Scene([cc.polygon(zeros(10**6, 2))] * 10**4), "limit"),
    "poses": (lambda: checker().collides(zeros(HUGE, 3)), "limit"),
    "poses in a path": (lambda: checker().check_path(zeros(limits.MAX_PATH_POSES + 1, 3)), "limit"),
    "poses in a huge path": (lambda: checker().check_path(zeros(HUGE, 3)), "limit"),
    "poses in a batch": (lambda: checker().check_paths(zeros(10**5, 10**5, 3)), "limit"),
    "poses in a list of paths": (lambda: checker().check_paths([np.zeros((10**5, 3))] * 10**5), "limit"),
    "paths": (lambda: checker().check_paths(zeros(HUGE, 0, 3)), "limit"),
    "poses in a track": (lambda: cc.moving(cc.circle(1), zeros(HUGE), zeros(HUGE, 3)), "limit"),
    "rays": (lambda: cc.Scene([]).cast_rays(zeros(HUGE, 2), zeros(HUGE, 2)), "limit"),
    "cells": (lambda: cc.Scene.from_grid(zeros(10**5, 10**5, dtype=np.int8), 0.05), "limit"),
    "edges of a grid": (lambda: cc.Scene.from_grid(specks(4000), 0.05), "edges.*limit"),
    "centres of a grid": (lambda: cc.Scene.from_grid(specks(7000), 0.05, cell_shape="center"), "limit"),
    "boxes": (lambda: cc.overlapping_pairs(zeros(HUGE, 4)), "limit"),
    "pairs": (lambda: cc.overlapping_pairs(zeros(10**6, 4)), "limit"),
    "threads": (lambda: checker(threads=10**6), "threads"),
    "coordinates": (lambda: checker(far=1.1e10), r"1e\+10"),
    "tolerance": (lambda: checker(tolerance=1e-300), "tolerance.*too fine"),
    "tolerance for a far scene": (lambda: checker(far=9e9, tolerance=1e-7), "tolerance.*too fine"),
    "tolerance for a far path": (lambda: checker(tolerance=1e-7).check_path(FAR), "tolerance.*too fine"),
    "step": (lambda: checker().check_path(STRAIGHT, "sampled", 1e-7), "step.*limit"),
    "step below float64": (lambda: checker().check_path(STRAIGHT, "sampled", 5e-324), "step.*too fine"),
    "step for a far path": (lambda: checker().check_path(FAR, "sampled", 1e-6), "step.*too fine"),
    "work in a crowd": (lambda: on_a_budget(heap_of_points(10**6)), "budget"),
    "work in a crowd, sampled": (lambda: on_a_budget(heap_of_points(10**6), mode="sampled"), "budget"),
    "work beside a long track": (lambda: on_a_budget(long_wait(10**6), times=(0, 10**6)), "budget"),
}


def cap(kind, amount):
    resource.setrlimit(kind, (amount, resource.getrlimit(kind)[1]))


def refusal(request):
    cap(resource.RLIMIT_CPU, int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + SECONDS_EACH)
    try:
        result = request()
    except ValueError as error:
        return str(error)
    except MemoryError:
        return "ran out of memory"
    return result.reason if getattr(result, "status", None) == cc.Status.UNKNOWN else "was accepted"


if __name__ == "__main__":
    cc.warm_up()
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    cap(resource.RLIMIT_AS, in_use + SPARE_BYTES)
    for name, (request, _) in REQUESTS.items():
        print(json.dumps([name, refusal(request)]), flush=True)
