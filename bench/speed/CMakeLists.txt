add_executable(rotund_literal ../literal.cpp)
target_compile_options(rotund_literal PRIVATE -O3 -march=native)

set(BLA_VENDOR OpenBLAS)
find_package(LAPACK REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rotund_bench ${sources})
target_link_libraries(rotund_bench PRIVATE rotund_static LAPACK::LAPACK)
rotund_unite(rotund_bench)
target_compile_definitions(rotund_bench PRIVATE ROTUND_LITERAL="$<TARGET_FILE:rotund_literal>"
                                                ROTUND_PROGRAM="$<TARGET_FILE:rotund_cli>")
