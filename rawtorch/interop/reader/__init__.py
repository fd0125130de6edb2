"""The one reader of a Learner: from a live one, or an export, to a Spec."""
