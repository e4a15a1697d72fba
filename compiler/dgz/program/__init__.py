"""From syntax trees to one resolved program. `load` calls the other modules in order; `model` is the result."""
