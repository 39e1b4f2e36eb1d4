"""The error that every layer raises for a cause the user can act on."""


class TanpriError(Exception):
    """Its message is one line that names the cause. Commands print it without a traceback."""
