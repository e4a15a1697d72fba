"""Builds small stories and plays them."""

from dgz.zcode.dump import show
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, Label, Routine, Temp
from dgz.zcode.link.linker import link
from dgz.zcode.zasm import Library
from dgzvm import Machine


def image_of(source, version=8, **fields):
    """The image of some .zasm text, which starts at `main`."""
    image = Image(version, "main", **fields)
    assert Library({"test.zasm": source}).supply(image) == []
    return image


def play(image):
    """What a story prints."""
    return Machine(link(image).data, limit=10_000_000).play()


def routine_of(body, head="routine test a b | x y"):
    """Reads a routine whose lines are separated by slashes."""
    return Library({"test.zasm": "\n".join([head, *body.split(" / ")])}).routine(head.split()[1])


def with_temps(body):
    """A routine that is not allocated yet, with the parameters a and b and the temporaries x and y."""
    temps = {local: Temp() for local in LOCALS[:4]}
    code = [
        item
        if isinstance(item, Label)
        else item.with_operands(tuple(temps.get(arg, arg) for arg in item.args), temps.get(item.store, item.store))
        for item in routine_of(body).code
    ]
    return Routine("test", code, list(temps.values())[:2])


def listing(routine):
    return " / ".join(line.strip() for line in show(routine).splitlines()[1:])
