"""Runs a resolved `Program` as it stands: for initial values, for `dgz debug`, and as the oracle of the compiler.

It shares nothing with lowering, code generation or the `.zasm` routines. Begin with `machine.Machine`:

    machine = Machine(program, host)
    pause = machine.run()        # until it wants a line or a key, ends, meets a breakpoint or an error...
    machine.enter_line("look")   # then run() again

| module      | what it holds |
|-------------|---------------|
| `values`    | values, unification and the trail |
| `points`    | continuations, as data: places in rules, frames, choices and scopes |
| `goals`     | what each kind of goal does, as closures that are made when the goal is first reached |
| `procedure` | the rules of a predicate, indexed by their first argument |
| `world`     | the dynamic state. It is keyed by names, so it outlives `Machine.load` of an edited program |
| `closures`  | keeps the numbers of closures across such a load |
| `snapshots` | what undo keeps, and the census that bounds memory; `saves` writes a snapshot as bytes |
| `events`    | the output: text, values, layout and areas, each with the source line that made it |
| `host`      | all that varies: who renders events, how words are read, random numbers, saved games |
| `observer`  | hooks for traces, failures and changes, which cost nothing when unused; backtraces |
| `z8`        | the host that behaves as the compiled story does under `dgz run` |

A trampoline calls one closure at a time, so Python's stack sets no limit, and a tail call takes no room.
`Machine.ask` runs a query from a prompt, and gives its solutions one at a time. A `Host` has dgdebug's whole words
and dgdebug's random numbers unless it says otherwise.
"""
