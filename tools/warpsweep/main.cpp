// See entries.hpp.
extern "C" int warpsweep_main_v1(int argc, char** argv);

int main(int argc, char** argv) { return warpsweep_main_v1(argc, argv); }
