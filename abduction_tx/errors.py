"""One exception type for everything that a user can mend."""


class AbductionError(ValueError):
    "Bad input, a bad checkpoint or a run that cannot go on. The message names the cause."
