"""What release 1.0.0 offered, and the parameter files that it shipped. None of it may break."""
