"""What each release offered, and the parameter files that it shipped or showed. None of it may break."""
