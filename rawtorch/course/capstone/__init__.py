"""What the capstone needs: the reader's files, and a check that judges their program by what it does."""

from .check import check_capstone
from .files import class_folders, course_capstone, imported, your_capstone

__all__ = ["check_capstone", "class_folders", "course_capstone", "imported", "your_capstone"]
