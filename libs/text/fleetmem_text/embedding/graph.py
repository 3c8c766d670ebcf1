"""Builds an int8 ONNX graph from a BERT or RoBERTa encoder's published weights, without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from fleetmem_text.embedding.port import Vectors

_FUSED = "com.microsoft"
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_RANGE = 63
_STEP = np.array(1 / 127, np.float32)
_ZERO = np.array(128, np.uint8)
_GELU_FLOOR = 0.17


def build_encoder(config_file: Path, weights_file: Path, *, first_token_only: bool) -> bytes:
    """A graph from `input_ids` and `attention_mask` to `last_hidden_state`.

    With `first_token_only`, the last layer computes just the token that such a model pools.
    """
    config = json.loads(config_file.read_bytes())
    graph = _Encoder(config, _read_weights(weights_file))
    mask = graph.node("Cast", "attention_mask", to=TensorProto.INT32)
    state = graph.embeddings("input_ids")
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        state = graph.layer(f"encoder.layer.{layer}", state, mask, first_token_only and layer == layers - 1)
    return graph.serialise(state)


def _read_weights(file: Path) -> dict[str, Vectors]:
    weights = {}
    for name, tensor in safetensors.deserialize(file.read_bytes()):  # type: ignore[no-untyped-call]
        if tensor["dtype"] == "BF16":  # The upper half of a float32, which numpy has no type for.
            widened = np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16
            weights[name] = widened.view(np.float32).reshape(tensor["shape"])
        elif tensor["dtype"] == "F32":
            weights[name] = np.frombuffer(tensor["data"], "<f4").reshape(tensor["shape"])
    return weights


def _quantise_rows(matrix: Vectors, limit: int) -> tuple[NDArray[np.int8], Vectors]:
    scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12)) / np.float32(limit)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class _Encoder:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Vectors]) -> None:
        self._config = config
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def embeddings(self, ids: str) -> str:
        table, scales = _quantise_rows(self._weights["embeddings.word_embeddings.weight"], 127)
        rows = self.node("Cast", self.node("Gather", table, ids), to=TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", scales[:, None], ids))
        # RoBERTa counts positions from after its padding id.
        first = self._config["pad_token_id"] + 1 if self._config["model_type"].endswith("roberta") else 0
        positions = self._weights["embeddings.position_embeddings.weight"][first:]
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        used = self.node("Slice", positions, np.array([0], np.int64), self.node("Shape", ids, start=1))
        return self._add_and_normalise("embeddings", words, used)

    def layer(self, name: str, state: str, mask: str, first_token_only: bool) -> str:
        rows = self._quantise(state)
        key, value = (self._multiply(f"{name}.attention.self.{part}", rows) for part in ("key", "value"))
        if first_token_only:
            state = self.node("Gather", state, np.array([0], np.int64), axis=1)
            rows = self._quantise(state)
        query = self._multiply(f"{name}.attention.self.query", rows)
        bias = np.concatenate(
            [self._weights[f"{name}.attention.self.{part}.bias"] for part in ("query", "key", "value")]
        )
        heads = self._config["num_attention_heads"]
        mixed = self.node("MultiHeadAttention", query, key, value, bias, mask, num_heads=heads, domain=_FUSED)
        state = self._output(f"{name}.attention.output", self._quantise(mixed), state)
        wide = self._multiply(f"{name}.intermediate.dense", self._quantise(state))
        wide = self.node("BiasGelu", wide, self._weights[f"{name}.intermediate.dense.bias"], domain=_FUSED)
        return self._output(f"{name}.output", self._quantise(wide, floor=_GELU_FLOOR), state)

    def serialise(self, state: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
            for name in ("input_ids", "attention_mask")
        ]
        output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [None, None, None])
        nodes = [*self._nodes, helper.make_node("Identity", [state], [output.name])]
        model = helper.make_model(
            helper.make_graph(nodes, "encoder", inputs, [output], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=8,
        )
        serialised: bytes = model.SerializeToString()
        return serialised

    def _quantise(self, state: str, floor: float | None = None) -> tuple[str, str]:
        """Bytes, and a scale for each token. `floor` is a known bound on how far below zero values go.

        One scale for the whole tensor, as is usual, lets a few extreme tokens blur all the others,
        and makes a text's vector depend on the rest of its batch.
        """
        peak = self.node("ReduceMax", state if floor else self.node("Abs", state), axes=[-1])
        peak = self.node("Max", peak, np.array(floor or 1e-12, np.float32))
        return self.node("QuantizeLinear", self.node("Div", state, peak), _STEP, _ZERO), peak

    def _multiply(self, name: str, rows: tuple[str, str]) -> str:
        """A dense layer without its bias, which a later step adds."""
        matrix, scales = _quantise_rows(self._weights[f"{name}.weight"], _WEIGHT_RANGE)
        values, peak = rows
        product = self.node("MatMulIntegerToFloat", values, matrix.T, _STEP, scales, _ZERO, domain=_FUSED)
        return self.node("Mul", product, peak)

    def _output(self, name: str, rows: tuple[str, str], skip: str) -> str:
        product = self._multiply(f"{name}.dense", rows)
        return self._add_and_normalise(name, product, skip, self._weights[f"{name}.dense.bias"])

    def _add_and_normalise(self, name: str, state: str, skip: str, *bias: Vectors) -> str:
        """In separate steps. The fused SkipLayerNormalization makes a whole run a quarter slower."""
        state = self.node("Add", state, skip)
        for vector in bias:
            state = self.node("Add", state, vector)
        gain, shift = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return self.node("LayerNormalization", state, gain, shift, epsilon=self._config["layer_norm_eps"])

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name
