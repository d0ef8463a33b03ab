"""How kernels are compiled, cached and given memory. Nothing else touches numba's private parts."""
