"""Whole jobs, such as `train` and `cv`, and the steps that they share."""
