"""Layout does nothing inside (collect words). Code that may run there goes through a routine that checks."""

from dgz.codegen.abi.callees import Callee, define
from dgz.codegen.abi.symbols import COLLECTING_DEPTH
from dgz.zcode.image import Image
from dgz.zcode.instructions import RETURN_TRUE, Code, Instr


def name_unless_collecting(name: str) -> str:
    return f"{name}_unless_collecting"


def define_unless_collecting(image: Image, name: str, body: Code, parameters: int) -> Callee:
    check = Instr("jz", (COLLECTING_DEPTH,), target=RETURN_TRUE, when=False)
    return define(image, name_unless_collecting(name), [check, *body], parameters=parameters)
