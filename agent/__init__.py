"""A speculating voice agent. Nothing in this package imports Django."""

import os
import sys

from agent.old_names import OldNameFinder

# ONNX Runtime would keep a device id and report its use to Microsoft. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
sys.meta_path.insert(0, OldNameFinder())
