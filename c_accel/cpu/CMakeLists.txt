luffa_module(cpu SOURCES module.c)
