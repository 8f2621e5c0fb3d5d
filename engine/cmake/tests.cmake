# One cmocka program per tests/*_test.c. They link the oldest variant with its symbols left global, to reach any module.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -fno-omit-frame-pointer -ffunction-sections -fdata-sections ${sanitizers})
add_link_options(${sanitizers})

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS tests/support/*.c)
file(GLOB TEST_SOURCES CONFIGURE_DEPENDS tests/*_test.c)
find_library(CMOCKA cmocka REQUIRED)

list(GET KNOWN_ISAS 0 isa)
add_library(engine STATIC ${ENGINE_SOURCES} ${API_SOURCES})
compile_for_isa(engine ${isa})
dispatch_to_isa(engine ${isa})
# The sanitizers load the C++ runtime, and the linker then wants it named for the parts of snappy that it will drop.
target_link_libraries(engine PUBLIC dependencies stdc++)

add_library(support STATIC ${SUPPORT_SOURCES})
target_link_libraries(support PUBLIC engine ${CMOCKA})

foreach(source ${TEST_SOURCES})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/tests)
endforeach()
