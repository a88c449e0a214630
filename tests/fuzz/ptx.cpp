// For libFuzzer: any text is PTX whose kernels can be decoded for the emulator and disturbed for an audit, or is
// refused as malformed or unsupported.
#include "emulator/engine/loaded_module.hpp"
#include "ptx/disturb.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  const auto unless_refused = [](const auto& read) {
    try {
      read();
    } catch (const ptx::SyntaxError&) {
    } catch (const ptx::Unsupported&) {
    } catch (const CaseEnded&) {  // Its variables are too large for the host.
    }
  };
  std::vector<std::string> kernels{"k"};
  unless_refused([&] {
    emulator::GlobalMemory memory;
    emulator::LoadedModule program({data, size}, "fuzz.ptx", memory);
    kernels = program.module().kernel_names();
    for (const std::string& name : kernels) program.kernel(name);
  });
  unless_refused([&] {
    const ptx::Declarations module({data, size});
    for (const std::string& name : kernels) {
      if (module.has_kernel(name)) ptx::disturbed_module(module, {{.name = name, .block = {64, 1, 1}}});
    }
  });
  return 0;
}
