"""What Nav2 means by its parameters, its costs and its requests."""
