"""The exceptions that reach a user as a message rather than a traceback."""


class OpspecError(Exception):
    """The input is at fault. The message names the cause; `help` says how to fix it."""

    exit_status = 1

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(message, help)
        self.message = message
        self.help = help

    def __str__(self) -> str:
        return f"{self.message}\nhelp: {self.help}" if self.help else self.message


class UsageError(OpspecError):
    """An argument or the configuration is wrong, so no input was judged."""

    exit_status = 2
