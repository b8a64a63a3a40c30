"""ONNX Runtime sessions for models that take turns on the same cores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnxruntime

from agent.environment import environment


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On a large machine half of the cores are hyperthreads, and past eight the memory is the limit.
    return environment().threads or max(min(cores, 4), min(cores // 2, 8))


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    # Threads spin between the operators of a pass, but leave the cores to the other models after it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_options() -> onnxruntime.RunOptions:
    """For one pass. Setting `terminate` stops it."""
    run = onnxruntime.RunOptions()
    run.log_severity_level = 4  # only fatal errors; the runtime would log the stop as an error
    return run


@contextmanager
def cancellable_run() -> Iterator[onnxruntime.RunOptions]:
    """Options for a pass. Leaving the block stops the pass, which is how an interim is cancelled."""
    run = run_options()
    try:
        yield run
    finally:
        run.terminate = True
