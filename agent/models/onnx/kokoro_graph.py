"""Cuts Kokoro's graph in two, and fits the slow half to one voice.

The planner reads a whole sentence and gives its frames and pitch. The vocoder turns them into sound. As
published it needs the whole sentence too, but only to normalise each layer by its mean and variance. Those
change little within a voice, so they are measured once, on a sample. The vocoder then reads only nearby
frames, and can work in parts. The sample also gives the ranges for running its convolutions in 8 bits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor

from agent.models.checkpoint import Floats
from agent.models.onnx.sessions import open_session

# Tensors of the published graph.
FRAMES = "/decoder/decoder/decode.3/Div_4_output_0"
PITCH = "/decoder/decoder/generator/Squeeze_output_0"  # as a wave
_LOUDNESS = "/decoder/decoder/Unsqueeze_1_output_0"

_HEADROOM = 1.5  # other sentences have higher peaks than the sample
_WEIGHT_STEPS = 63  # with all 8 bits, the sums could overflow on a processor without VNNI


def open_planner(whole: onnx.ModelProto) -> onnxruntime.InferenceSession:
    return _open(_part(whole, ["input_ids", "style", "speed"], [FRAMES, PITCH, _LOUDNESS]))


def open_vocoder(
    whole: onnx.ModelProto, sample: dict[str, Floats]
) -> tuple[onnxruntime.InferenceSession, Floats]:
    """A vocoder that takes FRAMES and PITCH, and the sound of `sample`, which also has a "style"."""
    vocoder = _part(whole, list(sample), ["waveform"])
    graph = vocoder.graph
    means = [node.output[0] for node in graph.node if node.op_type == "ReduceMean"]
    convolutions = [node for node in graph.node if node.op_type == "Conv" and "/convs" in node.name]
    weights = [name for node in convolutions for name in node.input[1:]]
    peaks = _add_peaks(graph, (name for node in convolutions for name in (node.input[0], node.output[0])))
    wanted = ["waveform", *means, *weights, *peaks]
    measured = dict(zip(wanted, _open(_part(vocoder, list(sample), wanted)).run(None, sample), strict=True))

    constants = {name: measured[name] for name in means} | {"style": sample["style"]}
    for node in convolutions:
        constants |= _quantise(graph, node, measured)
    fitted = _part(vocoder, [FRAMES, PITCH, *constants], ["waveform"])
    del fitted.graph.input[2:]
    fitted.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    return _open(fitted), measured["waveform"][0]


def _add_peaks(graph: onnx.GraphProto, tensors: Iterable[str]) -> list[str]:
    """Adds the largest size of each channel of each tensor."""
    graph.initializer.append(numpy_helper.from_array(np.array([2], np.int64), "time"))
    peaks = []
    for name in tensors:
        peaks.append(f"{name}/peak")
        graph.node.append(helper.make_node("Abs", [name], [f"{name}/size"]))
        graph.node.append(helper.make_node("ReduceMax", [f"{name}/size", "time"], peaks[-1:]))
    return peaks


def _quantise(
    graph: onnx.GraphProto, node: onnx.NodeProto, measured: dict[str, Floats]
) -> dict[str, NDArray[Any]]:
    """Replaces a convolution, and gives the constants that it now needs. Each channel has its own scale."""
    (x, weight, bias), (y,) = node.input, node.output
    x_step, y_step = (measured[f"{name}/peak"] * _HEADROOM / 127 + 1e-9 for name in (x, y))
    weights = measured[weight] * x_step
    step = np.abs(weights).max(axis=(1, 2)) / _WEIGHT_STEPS + 1e-9
    constants = {
        "x_scale": 1 / x_step,
        "one": np.array(1, np.float32),
        "middle": np.array(128, np.uint8),
        "weights": np.rint(weights / step[:, None, None]).astype(np.int8),
        "step": step / y_step.ravel(),
        "zero": np.array(0, np.int8),
        "bias": np.rint(measured[bias] / step).astype(np.int32),
        "y_step": y_step,
    }

    def own(names: str) -> list[str]:
        return [f"{y}/{name}" for name in names.split()]

    convolution = helper.make_node(
        "QLinearConv", own("x8 one middle weights step zero one middle bias"), own("y8")
    )
    convolution.attribute.extend(node.attribute)
    node.CopyFrom(convolution)
    graph.node.extend(
        [
            helper.make_node("Mul", [x, *own("x_scale")], own("x")),
            helper.make_node("QuantizeLinear", own("x one middle"), own("x8")),
            helper.make_node("DequantizeLinear", own("y8 one middle"), own("y")),
            helper.make_node("Mul", own("y y_step"), [y]),
        ]
    )
    return {f"{y}/{name}": value for name, value in constants.items()}


def _part(model: onnx.ModelProto, inputs: list[str], outputs: list[str]) -> onnx.ModelProto:
    graph = model.graph
    described = {value.name for value in (*graph.input, *graph.output)}
    del graph.value_info[:]
    graph.value_info.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
        for name in {*inputs, *outputs} - described
    )
    return Extractor(model).extract_model(inputs, outputs)


def _open(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    return open_session(model.SerializeToString())
