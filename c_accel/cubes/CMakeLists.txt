luffa_module(cubes SOURCES module.c KERNELS kernel.c bit_sliced.c word_sliced.c)
