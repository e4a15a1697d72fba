"""From a program's events to characters: `hosts` tells a `typesetter` what to print, and that writes to a `device`."""
