"""The language server, `dgz lsp`.

It knows a story in two ways. Diagnostics and facts come from the compiler's front end, which runs in a process of its
own after each edit. Names and their places come from a scan of the editor's text, which is quick and takes half-typed
code, so no request has to wait for the compiler.

    scanner      one clause -> its tokens, phrases and mentions
    documents    one file -> its clauses; columns as the protocol counts them
    projects     which files belong together
    story        those files, searched by symbol
    workspace    the open buffers, and the files on disk
    checker      has the `worker` process run the front end; `facts` is what hover needs of the result
    publisher    decides when to check, and sends the diagnostics
    server       connects the protocol's methods to the modules in features/
"""
