"""A pretrained body with a new head, freezing, and ensembles."""
