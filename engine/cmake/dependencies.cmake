# The target `dependencies`: third-party libraries, all static, so that an executor needs nothing installed.
add_library(dependencies INTERFACE)
foreach(name zstd lz4 snappy deflate json-c)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(dependencies INTERFACE ${${name}_ARCHIVE})
endforeach()
target_link_libraries(dependencies INTERFACE -l:libstdc++.a m pthread)

# The JVM has its own zstd, lz4 and snappy loaded, so ours must stay out of the dynamic symbol table.
target_link_options(dependencies INTERFACE -static-libgcc LINKER:--exclude-libs,ALL)
