"""The passes over the IR, in order."""

from collections.abc import Callable

from dgz.ir.module import Module
from dgz.ir.verify import verify
from dgz.optimise.dead_goals import remove_dead_goals
from dgz.optimise.determinism import mark_never_failing
from dgz.optimise.fuse_lists import fuse_lists
from dgz.optimise.stored_lists import read_lists_in_place
from dgz.optimise.survey import Survey, take_survey
from dgz.optimise.tail_calls import mark_tail_calls
from dgz.optimise.unset_checks import merge_unset_checks
from dgz.options import Options


def optimise(module: Module, options: Options) -> Survey:
    """Rewrites the module, and returns the facts on which code generation bases its choices."""

    def run(rewrite: Callable[[Module], None]) -> None:
        rewrite(module)
        if options.verify:
            verify(module, after=rewrite.__name__)

    if options.optimise:
        if not options.debug:  # there every rule that is entered must show
            run(remove_dead_goals)
        run(read_lists_in_place)
        run(merge_unset_checks)
    # Even -O0 needs these two, or else a loop would fill the stack.
    run(mark_tail_calls)
    run(mark_never_failing)
    # Fusion saves bytes but no work, so the cost of a variant is estimated from the pairs that it makes one by one.
    survey = take_survey(module, options.counts)
    if options.optimise:
        run(fuse_lists)
    return survey
