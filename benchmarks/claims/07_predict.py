from comparisons import above


def claim_each_forgotten_step_changes_answers(changed):
    "Each of the four mistakes gives more than one photo in fifty another label."
    return [above(share, 0.02) for share in changed.values()]
