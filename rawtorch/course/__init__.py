"""What the lessons need besides the library: set-up, the diagram and exercise checks."""

from .diagram import Box, show_parts, show_steps
from .exercises import exercise, verify_exercises
from .lesson import start_lesson

__all__ = ["Box", "exercise", "show_parts", "show_steps", "start_lesson", "verify_exercises"]
