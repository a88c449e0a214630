// For libFuzzer: any text is PTX whose kernels can be decoded, or is refused as malformed or unsupported.
#include "emulator/engine/loaded_module.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  try {
    emulator::GlobalMemory memory;
    emulator::LoadedModule program({data, size}, "fuzz.ptx", memory);
    for (const std::string& name : program.module().kernel_names()) program.kernel(name);
  } catch (const ptx::SyntaxError&) {
  } catch (const ptx::Unsupported&) {
  } catch (const CaseEnded&) {  // Its variables are too large for the host.
  }
  return 0;
}
