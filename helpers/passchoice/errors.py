"""Errors that a user can mend. The command line prints these without a traceback."""


class PassChoiceError(ValueError):
    """Something is wrong with the input; the message names the cause and the remedy."""


class DataError(PassChoiceError):
    """A file is missing, damaged, or not what its name says."""


class TooLittleData(PassChoiceError):
    """The table cannot support the model or the rating that was asked for."""
