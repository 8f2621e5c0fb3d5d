# The whole engine is compiled once per instruction set. Each variant exposes one symbol, its function table
# ce_engine_ISA, and api/dispatch.c picks a table when the library loads.
set(FLAGS_avx2 -march=x86-64-v3)
set(FLAGS_avx512 -march=x86-64-v4)
set(FLAGS_neon -march=armv8-a)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(KNOWN_ISAS avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(KNOWN_ISAS neon)
else()
  message(FATAL_ERROR "Cerium builds on x86_64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

string(REPLACE "," ";" CHOSEN_ISAS "${ISAS}")
if(NOT CHOSEN_ISAS)
  set(CHOSEN_ISAS ${KNOWN_ISAS})
endif()
foreach(isa ${CHOSEN_ISAS})
  if(NOT isa IN_LIST KNOWN_ISAS)
    message(FATAL_ERROR "ISAS names ${isa}, but this machine's choices are: ${KNOWN_ISAS}")
  endif()
endforeach()

function(compile_for_isa target isa)
  target_compile_options(${target} PUBLIC ${FLAGS_${isa}})
  target_compile_definitions(${target} PUBLIC CE_ENGINE=ce_engine_${isa})
endfunction()

function(dispatch_to_isa target isa)
  string(TOUPPER ${isa} name)
  target_compile_definitions(${target} PRIVATE CE_HAVE_${name})
endfunction()

# Adds one variant to `library`, as a single object whose other symbols are local and so cannot clash with a sibling's.
function(add_variant library isa)
  add_library(engine_${isa} OBJECT ${ENGINE_SOURCES})
  compile_for_isa(engine_${isa} ${isa})
  set(merged ${CMAKE_BINARY_DIR}/engine_${isa}.o)
  add_custom_command(OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r -o ${merged} $<TARGET_OBJECTS:engine_${isa}>
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=ce_engine_${isa} ${merged}
    DEPENDS engine_${isa} $<TARGET_OBJECTS:engine_${isa}>
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${library} PRIVATE ${merged})
endfunction()
