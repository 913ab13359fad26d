"""What a study will do: the settings, what each `auto` comes to, and what that will cost."""
