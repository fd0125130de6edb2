"""What the lessons need besides the library: set-up, the diagram and exercise checks."""

from .diagram import show_parts
from .exercises import exercise, verify_exercises
from .setup import start_lesson

__all__ = ["exercise", "show_parts", "start_lesson", "verify_exercises"]
