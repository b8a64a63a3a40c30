"""ONNX Runtime sessions for models that take turns on the same cores."""

import os
from pathlib import Path

import onnxruntime


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options = onnxruntime.SessionOptions()
    # On a large machine half of the cores are hyperthreads, and past eight the memory is the limit.
    options.intra_op_num_threads = max(min(cores, 4), min(cores // 2, 8))
    # Threads spin between the operators of a pass, but leave the cores to the other models after it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
