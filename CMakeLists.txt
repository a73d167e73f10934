cmake_minimum_required(VERSION 3.25)
project(querent VERSION 0.2.0 DESCRIPTION "SQL assistant and database studio, MySQL first" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# g++ 12 reports these two falsely inside std::string and std::optional when it optimises.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")

include(cmake/Libraries.cmake)
include(cmake/Layers.cmake)
include(cmake/Web.cmake)

foreach(layer base sql catalog check grounding assistant formats system engines models store gate app mcp http cli)
  add_subdirectory(src/${layer})
endforeach()
include(cmake/Install.cmake)

add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
add_subdirectory(tests/probe EXCLUDE_FROM_ALL)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
