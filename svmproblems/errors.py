"""The errors that a user can cause. Commands print them as one line and exit with 2."""


class InputError(ValueError):
    """The data, a file or an option is unusable. The message names the cause in one line."""


class TooLargeError(InputError):
    """The job would not fit in memory. The message gives the estimate and a remedy."""


class UnsupportedError(InputError):
    """A solver or an exact model cannot take this variant, and will not solve a neighbour."""


class MissingExtraError(ImportError):
    """A feature needs an optional package."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the svmverify folder'
        )
