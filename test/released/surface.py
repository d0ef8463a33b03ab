"""The public surface as plain data. Each format's surface.json holds what this gave for its release."""

import argparse
import dataclasses
import enum
import inspect
from pathlib import Path

import collision_checker as cc
from collision_checker.cli.main import build_parser


def arguments_of(function):
    parameters = inspect.signature(function).parameters.values()
    return [
        str(p.replace(annotation=p.empty)) + "*" * (p.kind == p.KEYWORD_ONLY)
        for p in parameters
        if p.name[0] != "_"
    ]


def library():
    names = {}
    for module in (cc, cc.plot, cc.three_d):
        for name in module.__all__:
            item, title = getattr(module, name), f"{module.__name__}.{name}"
            if isinstance(item, enum.EnumMeta):
                names |= {f"{title}.{member.name}": [member.value] for member in item}
            elif not inspect.isclass(item):
                names[title] = arguments_of(item)
            else:
                names |= _members(item, title)
    return names


def _members(kind, title):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    is_made_by_users = kind.__name__ in ("Checker", "Scene", "Shape", "SweepAndPrune", "Convex", "Guard")
    members = {title: arguments_of(kind) if is_made_by_users else list(getattr(kind, "_fields", []))}
    for name in {*fields, *dir(kind)} - set(dir(tuple)):
        member = getattr(kind, name, None)
        if name[0] != "_":
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            members[f"{title}.{name}"] = arguments_of(member) if is_method else []
    return members


def flags():
    (commands,) = (a.choices for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return {
        f"{command} {flag}": [action.default, sorted(action.choices or [])]
        for command, parser in commands.items()
        for action in parser._actions
        for flag in action.option_strings
    }


def interfaces():
    root = Path(cc.__file__).parents[1]
    lines = {
        file.name: file.read_text().splitlines()
        for file in [*root.glob("msg/*.msg"), *root.glob("srv/*.srv")]
    }
    return {
        name: [words for line in text if (words := " ".join(line.partition("#")[0].split()))]
        for name, text in lines.items()
    }
