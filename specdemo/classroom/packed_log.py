import zlib

BLOCK = 500


class PackedLog:
    """Lines of JSON, compressed a block at a time. As objects, an hour's would take tens of megabytes."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._open: list[str] = []

    def __len__(self) -> int:
        return len(self._blocks) * BLOCK + len(self._open)

    def append(self, line: str) -> None:
        self._open.append(line)
        if len(self._open) == BLOCK:
            self._blocks.append(zlib.compress("\n".join(self._open).encode()))
            self._open = []

    def since(self, first: int) -> list[str]:
        """The lines from `first` on, BLOCK of them at most."""
        block, place = divmod(first, BLOCK)
        if block >= len(self._blocks):
            return self._open[first - len(self._blocks) * BLOCK :]
        lines = zlib.decompress(self._blocks[block]).decode().split("\n")[place:]
        return lines + self._open[:place] if block == len(self._blocks) - 1 else lines
