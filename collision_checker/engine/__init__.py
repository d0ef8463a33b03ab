"""From the public classes to the kernels: validation, limits, layers, batches and threads."""
