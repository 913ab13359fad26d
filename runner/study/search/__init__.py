"""From candidates to a choice: each is scored at every k on shared splits, and a rule picks."""
