# For tools/bench-search. It is not installed.
add_executable(warpsweep_bench_search bench.cpp table.cpp)
target_link_libraries(warpsweep_bench_search PRIVATE warpsweep_search fmt::fmt Boost::headers)
