// The `python` kind of variant, and a `setup` in Python. Both run in the Python that has loaded this process's library.
#pragma once

#include "described/code/cpu_code.hpp"
#include "described/variant.hpp"

namespace warpsweep {

const VariantKind& python_kind();

// Imports the source, once in a process, and shows progress meanwhile, since an import may compile an extension. Call
// it in a problem's set-up. A failure is reported only to the code that needs the source.
void import_python_source(const DescribedProvider& provider);

// `buffers` are those that the `setup` fills. Throws CaseEnded.
void set_up_in_python(const DescribedProvider& provider, const CaseValues& values, const SpecCode& code, uint64_t seed,
                      const std::vector<CpuBuffer>& buffers);

}  // namespace warpsweep
