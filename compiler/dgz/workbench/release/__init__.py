"""The steps of `dgz release`, apart from testing and building."""
