"""A product of 8-bit numbers with one scale for each row, which is twice as fast as one with blocks.

A few very large values would leave the rest of a row with no precision. So the inputs and the weights are
first rotated alike, which spreads those values out and leaves the product as it is (QuaRot, arXiv
2404.00456). The sums are of whole numbers, so a row's result does not depend on the other rows.
"""

import math
from collections.abc import Iterable

import numpy as np

from agent.models.checkpoint import Floats
from agent.models.onnx.graph_writer import CONTRIB, GraphWriter

# Weights are unsigned too: without VNNI, the kernel for signed weights can overflow.
_ZERO, _STEPS = 128, 127


def rotated_matmul(graph: GraphWriter, x: str, pieces: Iterable[Floats]) -> str:
    """The rows of `x` times the transpose of the matrix whose rows come in `pieces`."""
    codes, scales = map(np.concatenate, zip(*map(_quantised, pieces), strict=True))
    op, constant = graph.op, graph.constant
    left, right = _rotations(codes.shape[1])
    grids = op("MatMul", graph.reshape(x, -1, len(left), len(right)), constant(right))
    rotated = graph.reshape(op("MatMul", constant(left), grids), -1, codes.shape[1])
    peak = op("ReduceMax", op("Abs", rotated), graph.ints(1))
    step, zero = constant(np.array(1 / _STEPS, np.float32)), constant(np.array(_ZERO, np.uint8))
    inputs = op("QuantizeLinear", op("Div", rotated, peak), step, zero), graph.stored(codes.T)
    return op(
        "Mul", op("MatMulIntegerToFloat", *inputs, step, constant(scales), zero, zero, domain=CONTRIB), peak
    )


def _quantised(matrix: Floats) -> tuple[np.ndarray, Floats]:
    left, right = _rotations(matrix.shape[1])
    grids = (matrix.reshape(-1, len(right)) @ right).reshape(len(matrix), len(left), len(right))
    rotated = (left @ grids).reshape(matrix.shape)
    scales = np.maximum(np.abs(rotated).max(axis=1), np.finfo(np.float32).eps) / np.float32(_STEPS)
    return (np.rint(rotated / scales[:, None]) + _ZERO).astype(np.uint8), scales


def _rotations(length: int) -> tuple[Floats, Floats]:
    """A row is laid out as a grid and rotated along each side, which is cheaper than one large rotation."""
    columns = math.gcd(length, 64)
    return _hartley(length // columns), _hartley(columns)


def _hartley(size: int) -> Floats:
    angles = 2 * np.pi * np.outer(range(size), range(size)) / size
    return np.asarray((np.cos(angles) + np.sin(angles)) / math.sqrt(size), np.float32)
