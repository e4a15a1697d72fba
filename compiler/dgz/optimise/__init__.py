"""Stage 4: passes over the intermediate representation, and facts about it."""
