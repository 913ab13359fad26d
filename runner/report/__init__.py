"""Records as people read them: terminal, plots and pages."""
