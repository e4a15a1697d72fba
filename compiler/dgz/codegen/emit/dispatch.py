"""Chooses the code for each kind of operation. mypy rejects this file if a kind is left out."""

from typing import assert_never

from dgz.codegen.emit import activation, arithmetic, construction, control, generators, queries, state, switches, terms
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.output import operations
from dgz.ir import nodes


def emit_node(builder: Builder, node: nodes.Node) -> None:
    # The cases are tried in order, so the commonest come first.
    match node:
        case nodes.EnterRule():
            control.emit_enter_rule(builder, node)
        case nodes.Text():
            operations.emit_text(builder, node)
        case nodes.Exit():
            activation.emit_exit(builder, node)
        case nodes.Load():
            terms.emit_load(builder, node)
        case nodes.Call():
            queries.emit_call(builder, node)
        case nodes.If():
            control.emit_if(builder, node)
        case nodes.OneOf():
            switches.emit_one_of(builder, node)
        case nodes.Read():
            state.emit_read(builder, node)
        case nodes.Fail():
            control.emit_fail(builder, node)
        case nodes.IsKind():
            terms.emit_is_kind(builder, node)
        case nodes.Same():
            terms.emit_same(builder, node)
        case nodes.HasFlag():
            state.emit_has_flag(builder, node)
        case nodes.Or():
            control.emit_or(builder, node)
        case nodes.System():
            operations.emit_system(builder, node)
        case nodes.Switch():
            switches.emit_switch(builder, node)
        case nodes.Write():
            state.emit_write(builder, node)
        case nodes.Once():
            control.emit_once(builder, node)
        case nodes.MakeList():
            construction.emit_make_list(builder, node)
        case nodes.Stem():
            terms.emit_stem(builder, node)
        case nodes.Move():
            terms.emit_move(builder, node)
        case nodes.Deref():
            terms.emit_deref(builder, node)
        case nodes.Apply():
            terms.emit_apply(builder, node)
        case nodes.HasParent():
            state.emit_has_parent(builder, node)
        case nodes.SetFlag():
            state.emit_set_flag(builder, node)
        case nodes.ClearAll():
            state.emit_clear_all(builder, node)
        case nodes.OnTurn():
            switches.emit_on_turn(builder, node)
        case nodes.Select():
            switches.emit_select(builder, node)
        case nodes.Error():
            control.emit_error(builder, node)
        case nodes.Stop():
            control.emit_stop(builder, node)
        case nodes.Just():
            control.emit_just(builder, node)
        case nodes.Stoppable():
            control.emit_stoppable(builder, node)
        case nodes.Area():
            control.emit_area(builder, node)
        case nodes.Collect():
            control.emit_collect(builder, node)
        case nodes.Keep():
            control.emit_keep(builder, node)
        case nodes.MakeVariable():
            construction.emit_make_variable(builder, node)
        case nodes.MakePair():
            construction.emit_make_pair(builder, node)
        case nodes.Print():
            operations.emit_print(builder, node)
        case nodes.BodyStyle():
            operations.emit_body_style(builder, node)
        case nodes.Less():
            arithmetic.emit_less(builder, node)
        case nodes.Arithmetic():
            arithmetic.emit_arithmetic(builder, node)
        case nodes.Repeat():
            generators.emit_repeat(builder, node)
        case nodes.EachObject():
            generators.emit_each_object(builder, node)
        case nodes.EachFlagged():
            generators.emit_each_flagged(builder, node)
        case nodes.EachChild():
            generators.emit_each_child(builder, node)
        case nodes.EachRow():
            generators.emit_each_row(builder, node)
        case nodes.EachMatch():
            generators.emit_each_match(builder, node)
        case nodes.EachIfUnbound():
            generators.emit_each_if_unbound(builder, node)
        case _:
            assert_never(node)
