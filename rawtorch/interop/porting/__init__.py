"""`port`: a Learner as a small project in plain PyTorch, proved against it before it is handed over."""
