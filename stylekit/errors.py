"""The one error that users are meant to read."""


class StylekitError(Exception):
    """A problem with the user's input or machine. Its message names the file and the cause."""
