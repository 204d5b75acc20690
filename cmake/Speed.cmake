# What keeps builds short: a compiler cache, precompiled headers, and one unit for each folder.

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, the wheel's build from an unpacked archive finds the checkout's objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${CCACHE}")
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# Precompiles the headers that nearly every file includes, and those that follow `target`.
function(rotund_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <span> <string> <vector> <fmt/format.h> ${ARGN})
endfunction()

# Compiles the sources of a folder as one, so that they share their templates. Their private names
# must then differ. clang-tidy takes them one by one, and so finds a missing include.
option(ROTUND_UNITY "Compile the sources of a folder as one" ON)
function(rotund_unite target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ROTUND_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
