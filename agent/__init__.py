"""A speculating voice agent. __init__.pyi lists its public API, and docs/library.md explains it.

Nothing in this package imports Django.
"""

import os

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# ONNX Runtime would keep a device id and report its use to Microsoft. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
