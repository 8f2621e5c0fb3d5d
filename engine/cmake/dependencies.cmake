# The target `dependencies`: third-party libraries, all static, so that an executor needs nothing installed.
set(SNAPPY "" CACHE FILEPATH "The archive from scripts/build-snappy; empty means the distribution's")

include(${CMAKE_CURRENT_LIST_DIR}/fdlibm.cmake)

add_library(dependencies INTERFACE)
target_link_libraries(dependencies INTERFACE -l:libzstd.a -l:liblz4.a -l:libdeflate.a -l:libjson-c.a -l:libcrypto.a)
target_link_libraries(dependencies INTERFACE -l:libpcre2-8.a)
if(SNAPPY)
  target_link_libraries(dependencies INTERFACE ${SNAPPY})
else()
  target_link_libraries(dependencies INTERFACE -l:libsnappy.a -l:libstdc++.a)
endif()
target_link_libraries(dependencies INTERFACE fdlibm m pthread)

# The JVM has its own zstd, lz4 and snappy loaded, so ours must stay out of the dynamic symbol table.
target_link_options(dependencies INTERFACE -static-libgcc LINKER:--exclude-libs,ALL)
