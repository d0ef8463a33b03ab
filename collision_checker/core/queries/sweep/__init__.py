"""Two bodies in motion: their time of impact and closest approach, by conservative advancement."""
