"""What each kind of goal does. A function here is given a `Point`, and sets its closures."""
