"""Writing an ONNX graph an operator at a time, with its quantised matrices streamed to a file beside it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from agent.models.checkpoint import Floats

BLOCK = 32  # weights that share a scale. 128 is faster, but the logits then depend on the width of the pass
CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators
_BITS = 8
_INT8_ACTIVATIONS = 4  # MatMulNBits' accuracy_level
_PAGE = 4096


def quantise(matrix: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """The codes and the scale of each block of each row, laid out as MatMulNBits wants them."""
    padded = np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % BLOCK)])
    blocks = padded.reshape(len(matrix), -1, BLOCK)
    zero = 1 << (_BITS - 1)
    # There is one more code below zero than above it, so the largest weight goes there whatever its sign.
    peaks = np.take_along_axis(blocks, np.abs(blocks).argmax(-1, keepdims=True), -1)
    scales = np.where(peaks == 0, 1, peaks / -zero).astype(np.float32)
    codes = np.clip(np.rint(blocks / scales) + zero, 0, 2 * zero - 1).astype(np.uint8)
    return codes, scales[..., 0]


class GraphWriter:
    """Every method that adds a value to the graph returns that value's name."""

    def __init__(self, matrices: BinaryIO) -> None:
        self._matrices = matrices
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def stored(self, value: NDArray[Any]) -> str:
        """A large constant. It goes to the file at a whole page, so that the runtime can map it."""
        self._matrices.write(bytes(-self._matrices.tell() % _PAGE))
        file, start = Path(self._matrices.name).name, self._matrices.tell()
        self._matrices.write(np.ascontiguousarray(value).data)
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=f"constant{len(self._constants)}", data_type=kind, dims=value.shape)
        tensor.data_location = TensorProto.EXTERNAL
        for key, entry in {"location": file, "offset": start, "length": value.nbytes}.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return tensor.name

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self._node(kind, inputs, 1, attributes)[0]

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.ints(*shape))

    def split(self, x: str, two_sizes: str, axis: int) -> list[str]:
        return self._node("Split", [x, two_sizes], 2, {"axis": axis})

    def matmul(self, x: str, pieces: Iterable[Floats]) -> str:
        """`x` times the transpose of the matrix whose rows come in `pieces`."""
        parts = [(*quantise(piece), piece.shape[1]) for piece in pieces]
        codes, scales, lengths = zip(*parts, strict=True)
        return self.op(
            "MatMulNBits",
            x,
            self.stored(np.concatenate(codes)),
            self.stored(np.concatenate(scales)),
            domain=CONTRIB,
            K=lengths[0],
            N=sum(map(len, scales)),
            bits=_BITS,
            block_size=BLOCK,
            accuracy_level=_INT8_ACTIVATIONS,
        )

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())

    def _node(self, kind: str, inputs: Sequence[str], count: int, attributes: dict[str, Any]) -> list[str]:
        outputs = [f"{kind}{len(self._nodes)}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs
