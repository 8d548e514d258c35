"""The DeBERTa members: their definition in PyTorch, and the quicker ONNX graph that is built from it."""
