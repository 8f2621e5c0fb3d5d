# The target `fdlibm`: the functions that define Java's StrictMath. No distribution ships them compiled, but Newlib keeps
# them, and its source is a package. They are renamed, to leave the system's own functions alone.
file(GLOB NEWLIB_TARBALL /usr/src/newlib/newlib-*.tar.*)
if(NOT NEWLIB_TARBALL)
  message(FATAL_ERROR "Newlib's source is not in /usr/src/newlib. Debian's package of it is newlib-source")
endif()

set(unpacked ${CMAKE_BINARY_DIR}/newlib)
if(NOT EXISTS ${unpacked})
  file(ARCHIVE_EXTRACT INPUT ${NEWLIB_TARBALL} DESTINATION ${unpacked}
    PATTERNS */newlib/libm/math/* */newlib/libm/common/* */newlib/libc/include/*)
endif()
file(GLOB newlib ${unpacked}/*/newlib)

add_library(fdlibm STATIC ${newlib}/libm/common/math_err.c)
foreach(name acos asin atan2 cosh exp hypot log log10 pow sinh)
  target_sources(fdlibm PRIVATE ${newlib}/libm/math/e_${name}.c)
  target_compile_definitions(fdlibm PRIVATE __ieee754_${name}=fdlibm_${name})
endforeach()
foreach(file math/s_atan math/s_tanh common/s_cbrt common/s_expm1 common/s_log1p)
  string(REGEX REPLACE ".*_" "" name ${file})
  target_sources(fdlibm PRIVATE ${newlib}/libm/${file}.c)
  target_compile_definitions(fdlibm PRIVATE ${name}=fdlibm_${name})
endforeach()

# Newlib has newer algorithms for some of them, and an errno of its own.
target_compile_definitions(fdlibm PRIVATE __OBSOLETE_MATH=1 _IEEE_LIBM WANT_ERRNO=0 __ieee754_sqrt=sqrt)
target_include_directories(fdlibm PRIVATE ${newlib}/libm/common ${newlib}/libc/include)
target_compile_options(fdlibm PRIVATE -O2 -fwrapv -fno-math-errno -w)
