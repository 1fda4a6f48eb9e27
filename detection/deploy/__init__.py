"""Export to ONNX, quantisation and stored weights."""
