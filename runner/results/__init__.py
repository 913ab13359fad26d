"""What a run leaves behind: its record, its model and its folder."""
