"""The one error that a user can put right."""

OUT_OF_MEMORY = "There is not enough memory for this. Use fewer rows or columns."


class HedgerowError(ValueError):
    """Bad input or an impossible request. The message names the cause and the way out."""
