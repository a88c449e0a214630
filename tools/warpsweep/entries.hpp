// The functions that libwarpsweep.so exports. The library holds the whole program, so that a Python process can load
// it.
#pragma once

extern "C" {

// The program's `main`.
[[gnu::visibility("default")]] int warpsweep_main_v1(int argc, char** argv);
}
