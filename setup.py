"""Hands settings.ini to setuptools, and puts the notebooks in the wheel."""

import shutil
from configparser import ConfigParser
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

settings = ConfigParser()
settings.read("settings.ini", encoding="utf-8")


def lines(value: str) -> list[str]:
    return value.strip().splitlines()


class BuildWithNotebooks(build_py):
    def run(self) -> None:
        super().run()
        for part in ("lessons", "manual", "api"):
            target = Path(self.build_lib, "rawtorch", "notebooks", part)
            not_ours = shutil.ignore_patterns(".*", "_*", "my_project")  # a reader may have worked in this checkout
            shutil.copytree(Path("nbs", part), target, ignore=not_ours, dirs_exist_ok=True)


setup(
    cmdclass={"build_py": BuildWithNotebooks},
    install_requires=lines(settings["package"]["requirements"]),
    extras_require={name: lines(value) for name, value in settings["extras"].items()},
    entry_points={
        "console_scripts": lines(settings["package"]["console_scripts"]),
        "nbdev": ["rawtorch = rawtorch._modidx:d"],
    },
)
