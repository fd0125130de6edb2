"""The task, the optimizer, the step, the loop and the schedule."""
