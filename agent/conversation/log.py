"""The event log: the only truth, from which the timeline, the ledger and the reports are folded."""

from typing import Any

FORMAT_VERSION = 1

# Always `type`, `seq` and `t_ms`. docs/protocol.md lists the types and their other fields.
Entry = dict[str, Any]
