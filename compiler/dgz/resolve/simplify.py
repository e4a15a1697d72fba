"""Two simplifications that show in a story, because they decide which rules count for the dictionary and word maps."""

from dgz.language import builtins
from dgz.program.model import Kind, Term, Var
from dgz.resolve.draft import Call, Procedure, Procedures, Rule


def bypass_forwarders(procedures: Procedures) -> None:
    """Sends the outermost queries of each rule past a predicate that only passes its parameters on."""
    forwarders = {procedure for procedure in procedures.values() if _forwards(procedure)}
    for procedure in procedures.values():
        for rule in procedure.rules:
            for goal in rule.body:
                if type(goal) is Call and goal.procedure in forwarders and not goal.negated:
                    _forward(goal, rule)


def forget_forwarders(procedures: Procedures) -> None:
    """Makes the bypasses final. Otherwise the story still makes each query as it was written, for a debugger to see."""
    for procedure in procedures.values():
        for rule in procedure.rules:
            for goal in rule.body:
                if type(goal) is Call:
                    goal.forwarded_from = None


def _forwards(procedure: Procedure) -> bool:
    if len(procedure.rules) != 1 or procedure.kind is not Kind.RULES or len(procedure.rules[0].body) != 1:
        return False
    rule = procedure.rules[0]
    call = rule.body[0]
    return (
        isinstance(call, Call)
        and not call.negated
        and call.procedure.name not in (builtins.FAIL, builtins.JUST)
        and all(isinstance(term, Var) for term in rule.head + call.args)
        and len(set(rule.head)) == len(rule.head)
        and all(arg in rule.head or _is_anonymous(arg, rule, call) for arg in call.args)
    )


def _is_anonymous(term: Term, rule: Rule, call: Call) -> bool:
    return isinstance(term, Var) and not rule.variables[term.index] and call.args.count(term) == 1


def _forward(call: Call, caller: Rule) -> None:
    rule = call.procedure.rules[0]
    target = rule.body[0]
    assert isinstance(target, Call)
    call.forwarded_from = Call(call.procedure, call.args, call.multi, False, call.span)
    given = dict(zip(rule.head, call.args, strict=True))
    for arg in target.args:
        if arg not in given:
            given[arg] = caller.new_variable()
    call.procedure, call.args = target.procedure, tuple([given[arg] for arg in target.args])
    call.multi = call.multi and target.multi


def drop_failing_rules(procedures: Procedures) -> list[tuple[Procedure, Rule]]:
    """Removes and returns the rules that begin with a query that always fails, and marks such predicates."""
    dependants: dict[Procedure, list[tuple[Procedure, Rule]]] = {}
    left: dict[Procedure, int] = {}
    for procedure in procedures.values():
        if procedure.kind is Kind.RULES and procedure.name not in builtins.RESERVED and procedure.name != builtins.JUST:
            left[procedure] = len(procedure.rules)
            procedure.fails = not procedure.rules
        if procedure in left or procedure.name == builtins.CLOSURES:
            for rule in procedure.rules:
                if rule.body and type(first := rule.body[0]) is Call and not first.negated:
                    dependants.setdefault(first.procedure, []).append((procedure, rule))
    failing = [procedure for procedure in procedures.values() if procedure.fails]
    dropped = []
    for cause in failing:
        for procedure, rule in dependants.get(cause, ()):
            dropped.append((procedure, rule))
            if procedure in left:
                left[procedure] -= 1
                if not left[procedure]:
                    procedure.fails = True
                    failing.append(procedure)
    gone = {rule for _, rule in dropped}
    for procedure in {procedure for procedure, _ in dropped}:
        procedure.rules = [rule for rule in procedure.rules if rule not in gone]
    return dropped
