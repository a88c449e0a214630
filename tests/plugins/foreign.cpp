// A shared library that is no plugin of ours. With FOREIGN_THROWS in the environment, loading it throws that.
#include <cstdlib>
#include <stdexcept>

namespace {

const bool loaded = [] {
  if (const char* text = std::getenv("FOREIGN_THROWS")) throw std::runtime_error(text);
  return true;
}();

}  // namespace

extern "C" bool ENTRY_POINT() { return loaded; }
