set(sources module.c bmw.c fugue.c keccak.c)
if(LUFFA_X86_64)
  # These work on one 128-bit register, so wider instruction sets have nothing to add.
  list(APPEND sources fugue_aesni.c fugue_shuffle.c)
  set_source_files_properties(fugue_aesni.c PROPERTIES COMPILE_OPTIONS "${LUFFA_FLAGS_ssse3};-maes")
  set_source_files_properties(fugue_shuffle.c PROPERTIES COMPILE_OPTIONS "${LUFFA_FLAGS_ssse3}")
endif()
luffa_module(rivals SOURCES ${sources})
