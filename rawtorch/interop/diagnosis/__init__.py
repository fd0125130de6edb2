"""Finding where a PyTorch port parts from its Learner, and why."""
