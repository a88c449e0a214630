#include "entries.hpp"

int main(int argc, char** argv) { return warpsweep_main_v1(argc, argv); }
