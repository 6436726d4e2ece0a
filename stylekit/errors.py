"""The errors that users are meant to read."""


class StylekitError(Exception):
    """A problem with the user's input or machine. Its message names the file and the cause."""


def is_out_of_memory(error: Exception) -> bool:
    """By its words, since MPS has no class for it."""
    return isinstance(error, MemoryError) or "out of memory" in str(error)
