"""The one error that a user can put right."""


class HedgerowError(ValueError):
    """Bad input or an impossible request. The message names the cause and the way out."""
