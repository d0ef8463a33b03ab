"""How far apart two convex pieces are."""
