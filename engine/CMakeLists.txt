cmake_minimum_required(VERSION 3.22)
project(cerium LANGUAGES C)

option(SANITIZE "Build the C tests, under ASan and UBSan, instead of the library" OFF)
set(ISAS "" CACHE STRING "Instruction sets to compile the engine for, separated by commas; empty means all")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_program(CMAKE_C_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_C_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER "")
endif()

# A fused multiply-add rounds once where Java rounds twice, so contraction would change answers.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off -fno-strict-aliasing -fvisibility=hidden -g)
add_compile_definitions(_GNU_SOURCE)
include_directories(. include)
add_link_options(LINKER:--gc-sections)

include(cmake/dependencies.cmake)
include(cmake/variants.cmake)

file(GLOB_RECURSE ENGINE_SOURCES CONFIGURE_DEPENDS
  base/*.c vector/*.c store/*.c expr/*.c functions/*.c parquet/*.c ops/*.c plan/*.c)
file(GLOB API_SOURCES CONFIGURE_DEPENDS api/*.c)

if(SANITIZE)
  enable_testing()
  include(cmake/tests.cmake)
else()
  include(cmake/products.cmake)
endif()
