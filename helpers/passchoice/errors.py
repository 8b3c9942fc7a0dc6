"""Errors that a user can mend. Commands and notebooks show these without a traceback."""


class PassChoiceError(ValueError):
    """Something is wrong with the input; the message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class DataError(PassChoiceError):
    """A file is missing, damaged, or not what its name says."""


class Unpublished(DataError):
    """The provider itself left a match unusable. Nobody can mend it, so it is left out."""


class TooLittleData(PassChoiceError):
    """The table cannot support the model or the rating that was asked for.

    In a built book, it ends the chapter with its message instead of failing the build.
    """
