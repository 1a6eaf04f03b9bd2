luffa_module(trails SOURCES module.c KERNELS cores.c bridge.c)
