"""The `collision-checker` command."""
