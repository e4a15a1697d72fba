"""`dgz debug`: plays a program from its source, on `dgz.evaluate`. Nothing here reads standard input.

| module       | what it holds |
|--------------|---------------|
| `session`    | begin here: what each typed line means |
| `scripted`   | a session whose methods return its text, for tests |
| `game`       | the program that is running: its pauses, its errors and its checkpoints |
| `workspace`  | the source files, and the latest program that they have made |
| `edits`      | merging a saved file, and holding the game while one has a mistake |
| `commands`   | the commands that begin with @ |
| `inspection` | what they show: the state, backtraces, traces, and explanations of a turn |
| `output`     | from the program's events to characters, as dgdebug or as the Z-machine has them |
"""
