"""Hands the requirements, extras and console scripts in settings.ini to setuptools."""

from configparser import ConfigParser

from setuptools import setup

settings = ConfigParser()
settings.read("settings.ini", encoding="utf-8")


def lines(value: str) -> list[str]:
    return value.strip().splitlines()


setup(
    install_requires=lines(settings["package"]["requirements"]),
    extras_require={name: lines(value) for name, value in settings["extras"].items()},
    entry_points={
        "console_scripts": lines(settings["package"]["console_scripts"]),
        "nbdev": ["rawtorch = rawtorch._modidx:d"],
    },
)
