// For libFuzzer: any text is a spec that plans, or is refused with a UserError.
#include "plan/plan.hpp"
#include "support/demo_plugins.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  // What follows a zero byte is a --set.
  const std::string input(data, size);
  const size_t end = input.find('\0');
  try {
    const Spec spec =
        parse_spec(input.substr(0, end), "fuzz.yaml",
                   end == std::string::npos ? std::vector<std::string>{} : std::vector{input.substr(end + 1)});
    // Small limits, or most of the time would go on planning sound sweeps.
    make_plan(spec, test::demo_plugins(), DeviceKind::emulator, {.combinations = 2000, .cases = 200, .work = 1e5});
  } catch (const UserError&) {
  }
  return 0;
}
