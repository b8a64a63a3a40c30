"""Converts checkpoints to ONNX graphs, and runs them."""
