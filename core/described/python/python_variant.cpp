#include "described/python/python_variant.hpp"

#include <nlohmann/json.hpp>

#include "build/python_source.hpp"
#include "build/source.hpp"
#include "described/python/emulated_triton.hpp"
#include "described/python/python_request.hpp"
#include "described/slow_code.hpp"
#include "model/text.hpp"
#include "python/interpreter.hpp"

namespace warpsweep {
namespace {

using nlohmann::json;

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

void give_source_to_python(const Described& described) {
  static std::set<std::string> given;
  const Source& source = *described.whole_source;
  if (const std::string hash = hash_of_source(source); given.insert(hash).second)
    call_python("load", "[\"" + hash + "\"," + python_part_of(source) + "]");
}

// The spec's code in Python, once its `prepare` has run.
class PreparedPython {
 public:
  // `addresses` are those of `buffers_of_python`, and `setting` has the request's other entries.
  PreparedPython(const CaseValues& values, const SpecCode& code, const std::vector<const void*>& addresses,
                 const json& setting) {
    give_source_to_python(values.described());
    json request = python_request(values, code);
    request.update(setting);
    for (size_t i = 0; i < addresses.size(); ++i) request["buffers"][i]["address"] = address_of(addresses[i]);
    handle_ = call_python("prepare", request.dump());
  }

  void run() const { call_python("run", handle_); }
  void release() const { call_python("release", handle_); }

 private:
  std::string handle_;
};

std::vector<const void*> addresses_in(const std::vector<CpuBuffer>& buffers) {
  return transformed(buffers, [](const CpuBuffer& buffer) -> const void* { return buffer.data; });
}

// Python gets the buffers themselves, and the runner's stream.
class PythonOnGpu final : public PreparedVariant {
 public:
  explicit PythonOnGpu(const CaseOnDevice& setting) : returned_(setting.provider.returned) {
    const SpecCode& code = setting.values.variant().code;
    std::vector<const void*> addresses;
    for (const BufferDescription* buffer : buffers_of_python(setting.values, code))
      addresses.push_back(buffers_.emplace_back(setting.regions.at(buffer->name)).data);
    arrays_.resize(buffers_.size());
    setting.provider.device->wait();  // `prepare` may read the inputs on any stream.
    python_.emplace(
        setting.values, code, addresses,
        json{{"stream", address_of(setting.setup.launch->stream)}, {"returned", address_of(arrays_.data())}});
  }

  void run(const ws_launch& /*launch*/) override {
    returned_->results.clear();
    python_->run();
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (arrays_[i] != nullptr) returned_->results.push_back({{arrays_[i], buffers_[i].size}, buffers_[i]});
    }
  }

  void release() override { python_->release(); }

 private:
  ReturnedResults* returned_;
  std::vector<Region> buffers_;
  std::vector<std::byte*> arrays_;  // For each buffer, Python writes where the array that it returned lies, or null.
  std::optional<PreparedPython> python_;
};

// Python gets copies of the buffers in the host's memory: as NumPy's arrays, or on the emulator.
class PythonOnCpu final : public PreparedVariant {
 public:
  explicit PythonOnCpu(const CaseOnDevice& setting)
      : provider_(&setting.provider),
        values_(&setting.values),
        regions_(&setting.regions),
        triton_(*provider_->device, copies_) {
    const SpecCode& code = values_->variant().code;
    for (const BufferDescription* buffer : buffers_of_python(*values_, code))
      copies_.push_back(cpu_buffer_for(*values_, *buffer));
    read_buffers();
    python_.emplace(*values_, code, addresses_in(copies_), json{{"emulator", triton_.entry()}});
    write_buffers();
  }

  void run(const ws_launch& /*launch*/) override {
    std::jthread progress;
    if (values_->variant().is_on_cpu())
      progress = show_progress(label_of_cpu_code(*values_, values_->variant().code), provider_->still_working);
    read_buffers();
    triton_.while_serving([&] { python_->run(); });
    write_buffers();
  }

  void release() override { python_->release(); }

 private:
  void read_buffers() const {
    for (const CpuBuffer& copy : copies_) provider_->device->read(copy.data, regions_->at(copy.description->name));
  }

  // A variant that changes an input must be found out. A reference on the CPU may use its copies as it likes.
  void write_buffers() const {
    for (const CpuBuffer& copy : copies_) {
      if (copy.description->is_result() || !values_->variant().is_on_cpu())
        provider_->device->generate(regions_->at(copy.description->name), copy.element_bytes, copy.contents());
    }
  }

  const DescribedProvider* provider_;
  const CaseValues* values_;
  const std::map<std::string, Region>* regions_;
  std::vector<CpuBuffer> copies_;
  EmulatedTriton triton_;
  std::optional<PreparedPython> python_;
};

class PythonKind final : public VariantKind {
 public:
  [[nodiscard]] Recipe recipe(const CaseValues& values, const std::string& architecture) const override {
    return python_recipe(values, values.variant().code, architecture);
  }

  // Python's messages name their own places.
  void blame_spec(const CaseValues& /*values*/, const Build& /*build*/) const override {}
  void check(const CaseValues& /*values*/, const std::string& /*binary*/) const override {}

  [[nodiscard]] std::unique_ptr<PreparedVariant> prepare(const CaseOnDevice& setting) const override {
    if (setting.values.variant().is_on_cpu() || setting.provider.device->info().kind == DeviceKind::emulator)
      return std::make_unique<PythonOnCpu>(setting);
    return std::make_unique<PythonOnGpu>(setting);
  }

  void complete(const DescribedProvider& /*provider*/, const Case& /*which*/, bool /*is_stored*/,
                Outcome& outcome) const override {
    const json report = json::parse(call_python("report", "null"));
    for (const json& warning : report.at("warnings")) outcome.warnings.push_back(warning);
    for (LaunchedKernel& kernel : outcome.kernels) {
      kernel.is_triton = report.at("ptx").contains(kernel.name);
      if (kernel.is_triton) kernel.ptx = report.at("ptx").at(kernel.name);
    }
  }

  [[nodiscard]] std::string likely_cause(const DescribedProvider& /*provider*/, const Case& /*which*/) const override {
    const bool uses_tf32 = call_python("report", "null").find(".tf32") != std::string::npos;
    return uses_tf32 ? "the kernel's `tl.dot` rounds f32 to TF32; pass input_precision=\"ieee\", or state a tolerance"
                     : "";
  }
};

}  // namespace

const VariantKind& python_kind() {
  static const PythonKind kind;
  return kind;
}

void import_python_source(const DescribedProvider& provider) {
  const std::jthread progress = show_progress("the import of the Python source", provider.still_working);
  give_source_to_python(*provider.described);
}

void set_up_in_python(const DescribedProvider& provider, const CaseValues& values, const SpecCode& code, uint64_t seed,
                      const std::vector<CpuBuffer>& buffers) {
  const std::jthread progress = show_progress(label_of_cpu_code(values, code), provider.still_working);
  const PreparedPython python(values, code, addresses_in(buffers), json{{"seed", seed}});
  python.run();
  python.release();
}

}  // namespace warpsweep
