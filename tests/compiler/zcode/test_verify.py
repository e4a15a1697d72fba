import pytest

from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, RETURN_TRUE, STACK, Instr, Label, Routine, Temp
from dgz.zcode.opt import passes
from dgz.zcode.shrink import passes as shrinking
from dgz.zcode.verify import verify_image, verify_routine
from tests.compiler.zcode.stories import image_of, routine_of, with_temps

A = LOCALS[0]
HERE = Label()
DONE = Instr("rtrue")


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ([Instr("ad", (1, 2), A), DONE], "ad at position 0 is no instruction"),
        ([Instr("add", (1,), A), DONE], "cannot take 1 operands"),
        ([Instr("call", (1,) * 9), DONE], "cannot take 9 operands"),
        ([Instr("add", (1, 2)), DONE], "needs a place for its result"),
        ([Instr("print_num", (1,), A), DONE], "has no result to store"),
        ([Instr("add", (1, 2), 3), DONE], "stores in a constant"),
        ([Instr("jz", (A,)), DONE], "needs a target"),
        ([Instr("inc", (A,), target=RETURN_TRUE), DONE], "takes no target"),
        ([Instr("inc", (5,)), DONE], "needs a variable"),
        ([Instr("new_line", text="lost"), DONE], "takes no text"),
        ([Instr("ret", (0x10000,))], "does not fit in a word"),
        ([Instr("ret", (None,))], "has the operand None"),
        ([Instr("jump", target=HERE)], "label that is not defined"),
        ([HERE, HERE, DONE], "defined twice"),
        ([Instr("ret", (Temp(),))], "temporary after allocation"),
        ([Instr("ret", (LOCALS[1],))], "uses local 2 of 1"),
        ([], "runs off the end"),
        ([Instr("jz", (A,), target=HERE), DONE, HERE], "runs off the end"),
        ([Instr("ret_popped")], "pops an empty stack"),
        ([Instr("inc", (STACK,)), DONE], "pops an empty stack"),
        ([Instr("move", (1,), STACK), Instr("add", (STACK, STACK), A), DONE], "pops an empty stack"),
        ([Instr("jz", (A,), target=HERE), Instr("move", (1,), STACK), HERE, DONE], "holds 1 or 0 words"),
        ([HERE, Instr("move", (1,), STACK), Instr("jump", target=HERE)], "holds 0 or 1 words"),
        ([Instr("move", (1,), STACK), Instr("yield", (1,), target=HERE), HERE, DONE], "would lose"),
    ],
)
def test_malformed_code_is_refused(code, problem):
    with pytest.raises(CodeError, match=f"after a pass, in bad: .*{problem}"):
        verify_routine(Routine("bad", code, locals=1), "a pass", allocated=True)


def test_fifteen_locals_are_the_most():
    verify_routine(Routine("full", [DONE], locals=15), "a pass", allocated=True)
    with pytest.raises(CodeError, match="16 locals"):
        verify_routine(Routine("bad", [DONE], locals=16), "a pass", allocated=True)


def test_the_top_of_the_stack_is_changed_in_place():
    verify_routine(routine_of("push a / inc sp / store sp 3 / ret sp"), "a pass", allocated=True)
    with pytest.raises(CodeError, match="pops an empty stack"):
        verify_routine(routine_of("push a / inc sp / add sp sp -> a / ret a"), "a pass", allocated=True)


def test_paths_share_an_ending_only_if_it_ignores_their_stacks():
    def check(body):
        verify_image(Image(8, "test", {"test": routine_of(body)}), "a pass")

    check("jz a ?out / push a / out: / push b / ret sp")
    with pytest.raises(CodeError, match="pops an empty stack"):
        check("jz a ?out / push a / out: / ret sp")
    with pytest.raises(CodeError, match="holds 0 or 1 words"):
        check("inc a / again: / push a / dec_chk b 0 ?~again / rtrue")


def test_a_routine_branches_only_into_its_hosts():
    guest = Routine("main", [Instr("jump", target=HERE)], hosts=["host"])
    image = Image(8, "main", {"host": Routine("host", [HERE, DONE]), "main": guest})
    verify_image(image, "a pass")
    guest.hosts = []
    with pytest.raises(CodeError, match="in main: jump .* not defined"):
        verify_image(image, "a pass")


def test_a_faulty_pass_over_a_routine_is_named(monkeypatch):
    def drop_the_return(code):
        return code[:-1]

    monkeypatch.setattr(passes, "propagate", drop_the_return)
    with pytest.raises(CodeError, match="after drop_the_return, in test: control runs off the end"):
        passes.optimise(with_temps("print_num a / ret b"), verify=True)


def test_a_faulty_pass_over_the_image_is_named(monkeypatch):
    monkeypatch.setattr(shrinking, "shorten_branches", lambda code, estimator: code[1:])
    with pytest.raises(CodeError, match="after shorten_branches, in main: .* pops an empty stack"):
        shrinking.shrink(image_of("routine main\nrandom 6 -> sp\nprint_num sp\nrtrue"), verify=True)
