"""The names of predicates, as authors type them on a command line."""

import re


def signature(text: str) -> str:
    """Takes "(descr $Obj)", "descr #lamp" and "descr _" alike to "descr $". The last spares quoting from a shell."""
    text = text.strip().lstrip("*~@").removeprefix("(").removesuffix(")")
    while (flatter := re.sub(r"\[[^][]*\]|\{[^{}]*\}", " $ ", text)) != text:
        text = flatter
    return " ".join("$" if re.fullmatch(r"[$#@].*|[_*]|0|[1-9][0-9]*", word) else word for word in text.split())
