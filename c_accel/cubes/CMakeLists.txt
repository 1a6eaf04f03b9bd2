luffa_module(cubes SOURCES module.c KERNELS kernel.c)
