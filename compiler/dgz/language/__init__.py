"""What Dialog is, on any machine."""
