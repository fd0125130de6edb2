"""A model's predictions for labelled photos, and the scores and results made of them."""
