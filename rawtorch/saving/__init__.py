"""The classifier, its model folder, checkpoints and ONNX."""
