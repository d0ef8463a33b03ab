"""The reasons for which the node answers UNKNOWN without asking the library."""


class Refusal(Exception):
    """`code` is a REASON_ constant of PathResult, and `source` the source at fault, if any."""

    def __init__(self, code: int, reason: str, source: str = "") -> None:
        super().__init__(f"source '{source}': {reason}" if source else reason)
        self.code, self.reason, self.source = code, reason, source
