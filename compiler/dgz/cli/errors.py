"""How a command gives up."""


class CommandError(Exception):
    """Its text is shown after "dgz: error: ", and the exit status is 1."""


class AlreadyReported(Exception):
    """The reasons have been shown, and the exit status is 1."""


def describe_os_error(error: OSError) -> str:
    reason = error.strerror or str(error)
    return f"{error.filename}: {reason}" if error.filename else reason
