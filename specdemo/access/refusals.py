from enum import IntEnum

from agent.errors import AgentError


class Closing(IntEnum):
    """A socket's close codes. Daphne allows only 1000 and those from 3000."""

    DONE = 1000
    STOPPING = 4012
    REFUSED = 4400
    NO_PASSCODE = 4401
    REVOKED = 4404
    LIMIT_REACHED = 4408
    TOO_FAST = 4429
    FAILED = 4500
    FULL = 4503


class Refusal(AgentError):
    def __init__(self, closing: Closing, message: str) -> None:
        super().__init__(message)
        self.closing = closing
