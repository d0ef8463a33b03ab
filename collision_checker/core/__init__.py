"""The numba kernels. They check no bounds: the public API validates all that reaches them."""
