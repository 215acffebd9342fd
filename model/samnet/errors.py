"""The error that users are meant to read."""


class SamnetError(ValueError):
    """Bad input or a failed tool. The command line prints the message alone and exits non-zero."""
