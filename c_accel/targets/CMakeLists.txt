luffa_module(targets SOURCES module.c KERNELS kernel.c)
