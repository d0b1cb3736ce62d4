"""Serves a repository written for the onnxruntime backend, which the Triton under test lacks."""

from pathlib import Path

import onnxruntime
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, args):
        self.session = onnxruntime.InferenceSession(Path(__file__).with_name("model.onnx"))

    def execute(self, requests):
        inputs = [triton.get_input_tensor_by_name(request, "tokens").as_numpy() for request in requests]
        outputs = [self.session.run(["probabilities"], {"tokens": tokens})[0] for tokens in inputs]
        return [triton.InferenceResponse([triton.Tensor("probabilities", output)]) for output in outputs]
