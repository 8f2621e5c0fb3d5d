# libcerium.so, which the jar carries, and cerium-run.
add_compile_options(-O3)

file(GLOB JNI_SOURCES CONFIGURE_DEPENDS jni/*.c)
file(GLOB CLI_SOURCES CONFIGURE_DEPENDS cli/*.c)

# Objects rather than an archive: the linker hides whatever comes from an archive, and cerium.h must be exported.
add_library(api OBJECT ${API_SOURCES})
add_library(variants STATIC)
set_target_properties(variants PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(variants PUBLIC dependencies)
foreach(isa ${CHOSEN_ISAS})
  add_variant(variants ${isa})
  dispatch_to_isa(api ${isa})
endforeach()

find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
file(REAL_PATH ${JAVAC} javac_file)
cmake_path(SET jni_headers NORMALIZE ${javac_file}/../../include)

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(cerium SHARED ${JNI_SOURCES})
target_include_directories(cerium SYSTEM PRIVATE ${jni_headers} ${jni_headers}/linux)
target_link_libraries(cerium PRIVATE api variants)
target_link_options(cerium PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs)
set_target_properties(cerium PROPERTIES LINK_DEPENDS ${exports})

add_executable(cerium-run ${CLI_SOURCES})
target_link_libraries(cerium-run PRIVATE api variants)
