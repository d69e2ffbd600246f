"""The one error that a user can put right."""

OUT_OF_MEMORY = "There is not enough memory for this. Use fewer rows or columns."


class HedgerowError(ValueError):
    """Bad input or an impossible request. The message names the cause and the way out."""


class FileExists(HedgerowError):
    """Asking again, with leave to replace the file, would succeed."""


class DataMissing(HedgerowError):
    """Saved work would open if it were told where its data is."""
