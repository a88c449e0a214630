// The function that is generated around a spec's statements, and the library that holds it.
#pragma once

#include "build/recipe.hpp"
#include "described/described.hpp"

namespace warpsweep {

// An empty `architecture` means the emulator. Only the problem and knobs that the code needs as constants count.
Recipe library_recipe(const CaseValues& values, const SpecCode& code, const std::string& architecture);

// What the generated function takes, apart from the spec's own values.
struct CodeArguments {
  std::function<void*(const BufferDescription&)> address_of;
  void* stream = nullptr;
  Dim3 grid{}, block{};
  uint64_t seed = 0;
};

// The words that the function of `library_recipe` takes.
std::vector<uint64_t> words_for(const CaseValues& values, const SpecCode& code, const CodeArguments& arguments);

// Throws a UserError at the spec's line, if the build failed there.
void blame_code(const SpecCode& code, const Build& build);

}  // namespace warpsweep
