"""What generated code and the support routines agree on: values, calls and the routines themselves."""
