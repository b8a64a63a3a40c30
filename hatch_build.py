"""Makes pip, pipx and uv refuse an unsupported laptop before they download the libraries."""

import runpy
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface


class CheckLaptop(MetadataHookInterface):
    def update(self, metadata: dict[str, object]) -> None:
        runpy.run_path(str(Path(self.root, "scripts", "environment.py")))["check_laptop"]()
