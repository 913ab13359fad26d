"""What every layer may use: safe text and files, secrets, progress, and the marks of the code."""
