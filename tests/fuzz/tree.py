"""Generated programs as trees of text, and the smaller trees that a shrinker may try."""

from dataclasses import dataclass, replace

# Stands for the number of the program, so that many programs can share a story.
SERIAL = "%"


@dataclass(frozen=True)
class Node:
    parts: tuple

    def __str__(self):
        return " ".join(filter(None, map(str, self.parts)))


class Term(Node):
    pass


class Goal(Node):
    pass


class UnlikeDialogc(Goal):
    """A statement that dialogc is known to get wrong."""


class Query(Node):
    """Its parts are a prefix, and then the words and arguments."""

    def __str__(self):
        return f"{self.parts[0]}({Node(self.parts[1:])})"


class Rule(Node):
    """A head, and a block."""


class Edit(Node):
    """Text that changes nothing that the program prints. The nodes among its parts were there before."""


class Several(Node):
    """Any of its parts may be left out."""


class Block(Several):
    pass


@dataclass(frozen=True)
class Program(Several):
    number: int = 0
    inputs: tuple = ()  # the lines that it is given, over and over

    def __str__(self):
        return "".join(f"{rule}\n" for rule in self.parts).replace(SERIAL, str(self.number))


def name(word):
    return f"{word}{SERIAL}"


def rule(head, goals=()):
    return Rule((head, Block(tuple(goals))))


def query(*parts, prefix=""):
    return goal(Query((prefix, *parts)))


def goal(*parts):
    return Goal(parts)


def braces(block):
    return Node(("{", block, "}"))


def list_of(elements, tail=None):
    return Term(("[", Several(tuple(elements)), *(("|", tail) if tail else ()), "]"))


def inner(node, kind):
    """The outermost nodes of a kind below this one."""
    for part in node.parts:
        if isinstance(part, kind):
            yield part
        elif isinstance(part, Node):
            yield from inner(part, kind)


def smaller(node):
    """Trees that differ from this one by one cut, the boldest first."""

    def with_parts(index, *parts):
        return replace(node, parts=node.parts[:index] + parts + node.parts[index + 1 :])

    if isinstance(node, Several):
        size = len(node.parts) // 2
        while size > 2:
            for start in range(0, len(node.parts), size):
                yield replace(node, parts=node.parts[:start] + node.parts[start + size :])
            size //= 2
        for index in reversed(range(len(node.parts))):
            yield with_parts(index)
    if isinstance(node, Block):
        for index, part in enumerate(node.parts):
            for block in inner(part, Block):
                yield with_parts(index, *block.parts)
    if isinstance(node, Term):
        yield from inner(node, Term)
        yield Term(("1",))
    for index, part in enumerate(node.parts):
        if isinstance(part, Node):
            for other in smaller(part):
                yield with_parts(index, other)


def shrink(program, still_fails, most_tries=400):
    """Cuts the program down for as long as `still_fails` holds."""
    tried = set()
    progress = True
    while progress:
        progress = False
        position, candidates = 0, list(smaller(program))
        while position < len(candidates) and len(tried) < most_tries:
            text = str(candidates[position])
            if text not in tried and len(text) < len(str(program)):
                tried.add(text)
                if still_fails(candidates[position]):
                    program, progress = candidates[position], True
                    candidates = list(smaller(program))
                    continue
            position += 1
    return program
