class AgentError(Exception):
    """A failure whose message is for the user: one line that names the cause and what to do."""


class RateLimited(AgentError):
    def __init__(self, message: str, retry_after_s: float) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s
