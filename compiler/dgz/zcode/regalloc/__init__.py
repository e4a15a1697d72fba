"""Register allocation: gives a routine's temporaries the Z-machine's locals."""
