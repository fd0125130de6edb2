"""What the lessons need besides the library: set-up, diagrams, the reader's script and exercise checks."""

from .diagram import BLUE, GREEN, GREY, ORANGE, Box, show_parts, show_steps
from .exercises import exercise, expect_tensor, verify_exercises
from .lesson import start_lesson
from .scripts import your_script

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "Box",
    "exercise",
    "expect_tensor",
    "show_parts",
    "show_steps",
    "start_lesson",
    "verify_exercises",
    "your_script",
]
