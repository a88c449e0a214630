// Presents benchmark types through the C ABI. Nothing here is for authors.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "schema.cuh"
#include "stand_in.cuh"
#include "variables.cuh"

#define WARPSWEEP_DETAIL_QUOTE(...) #__VA_ARGS__
#define WARPSWEEP_DETAIL_TEXT(...) WARPSWEEP_DETAIL_QUOTE(__VA_ARGS__)

namespace ws::detail {

constexpr std::array gpu_features{"cuda", "abi_1.1"};
constexpr std::array emulator_features{"emulator", "abi_1.1", "ptx_engine"};
constexpr const char* built_for = "CUDA " WARPSWEEP_DETAIL_TEXT(__CUDACC_VER_MAJOR__) "." WARPSWEEP_DETAIL_TEXT(
    __CUDACC_VER_MINOR__) ", architectures " WARPSWEEP_DETAIL_TEXT(__CUDA_ARCH_LIST__);

template <class Benchmark>
class ExportedBenchmark {
 public:
  ExportedBenchmark() {
    Benchmark::describe(schema_);
    for (auto& param : schema_.params_) params_.push_back(finished(param));
    for (auto& knob : schema_.knobs_) finished(knob);
    for (auto& variant : schema_.variants_) {
      for (const auto* knob : variant.knobs_) variant.knob_tables_.push_back(&knob->table);
      variant.table_.knobs = variant.knob_tables_.data();
      variant.table_.knob_count = variant.knob_tables_.size();
      variants_.push_back(&variant.table_);
    }
    for (const ws_metric& metric : schema_.metrics_) metrics_.push_back(&metric);
    table_ = {.size = sizeof(ws_benchmark),
              .param_count = uint32_t(params_.size()),
              .variant_count = uint32_t(variants_.size()),
              .metric_count = uint32_t(metrics_.size()),
              .name = schema_.name_.c_str(),
              .help = schema_.help_.c_str(),
              .task = schema_.task_.c_str(),
              .dtype = schema_.dtype_.c_str(),
              .params = params_.data(),
              .variants = variants_.data(),
              .metrics = metrics_.data(),
              .self = &schema_,
              .shape = shape,
              .create = create,
              .prepare = prepare,
              .run = run,
              .release = release,
              .destroy = destroy};
  }
  ExportedBenchmark(const ExportedBenchmark&) = delete;
  ExportedBenchmark& operator=(const ExportedBenchmark&) = delete;

  [[nodiscard]] const ws_benchmark* table() const { return &table_; }

 private:
  struct Problem {
    const Schema<Benchmark>* schema = nullptr;
    const Variant<Benchmark>* variant = nullptr;  // Set between a `prepare` that ended well and its `release`.
    Benchmark benchmark{};
    std::deque<Probe> problem_probes, case_probes;
  };

  // Keeps the random values of a `prepare` apart from those of `setup`.
  static constexpr uint64_t first_case_stream = uint64_t{1} << 32;

  static const ws_parameter* finished(Setting<Benchmark>& setting) {
    if (setting.table.preset == nullptr) {
      throw std::invalid_argument(std::string("the enum `") + setting.table.name + "` needs names() for its values");
    }
    setting.table.choices = setting.choices.data();
    setting.table.choice_count = uint32_t(setting.choices.size());
    return &setting.table;
  }

  static void set_params(const Schema<Benchmark>& schema, const ws_case& which, Benchmark& benchmark) {
    for (size_t i = 0; i < schema.params_.size(); ++i) schema.params_[i].assign(benchmark, *which.params[i]);
  }

  // Knobs that the variant lacks go back to their defaults, so that no case depends on the one before.
  static const Variant<Benchmark>& set_knobs(const Schema<Benchmark>& schema, const ws_case& which,
                                             Benchmark& benchmark) {
    const Variant<Benchmark>& variant = schema.variants_.at(which.variant);
    for (const auto& knob : schema.knobs_) knob.assign(benchmark, *knob.table.preset);
    for (size_t i = 0; i < variant.knobs_.size(); ++i) variant.knobs_[i]->assign(benchmark, *which.knobs[i]);
    return variant;
  }

  static ws_status shape(const void* self, const ws_case* which, ws_shape* shape, ws_reason* reason) {
    return guarded(reason, [&] {
      const auto& schema = *static_cast<const Schema<Benchmark>*>(self);
      Benchmark benchmark{};
      set_params(schema, *which, benchmark);
      const auto& variant = set_knobs(schema, *which, benchmark);
      if (!variant.shape_) return;
      const Shape wanted = variant.shape_(benchmark, dim3(shape->block[0], shape->block[1], shape->block[2]));
      shape->grid[0] = wanted.grid.x;
      shape->grid[1] = wanted.grid.y;
      shape->grid[2] = wanted.grid.z;
      shape->shared_bytes = wanted.shared_bytes;
      shape->has_grid = wanted.grid.is_given ? 1 : 0;
    });
  }

  static ws_status create(const void* self, const ws_case* which, const ws_setup* runner, void** made,
                          ws_reason* reason) {
    return guarded(reason, [&] {
      const ws_device* device = runner->launch->device;
      is_for_emulator() ? ws_use_emulator(device) : cuda(cudaSetDevice(device->ordinal));
      declare_variables(*runner);
      auto problem = std::make_unique<Problem>();
      problem->schema = static_cast<const Schema<Benchmark>*>(self);
      set_params(*problem->schema, *which, problem->benchmark);
      Setup setup(*runner, problem->problem_probes, 0);
      problem->benchmark.setup(setup);
      cuda(cudaGetLastError());
      *made = problem.release();
    });
  }

  static ws_status prepare(void* self, const ws_case* which, const ws_setup* runner, ws_reason* reason) {
    return guarded(reason, [&] {
      auto& problem = *static_cast<Problem*>(self);
      const Variant<Benchmark>& variant = set_knobs(*problem.schema, *which, problem.benchmark);
      Setup setup(*runner, problem.case_probes, first_case_stream);
      if (variant.prepare_) variant.prepare_(problem.benchmark, setup);
      problem.variant = &variant;
      if (variant.reserve_) variant.reserve_(problem.benchmark, setup);
      cuda(cudaGetLastError());
    });
  }

  static ws_status run(void* self, const ws_launch* runner, ws_reason* reason) {
    return guarded(reason, [&] {
      auto& problem = *static_cast<Problem*>(self);
      Launch launch(*runner);
      problem.variant->run_(problem.benchmark, launch);
      cuda(cudaGetLastError());  // A failed <<<>>> is known only to this plugin's copy of the runtime.
    });
  }

  static ws_status release(void* self, ws_reason* reason) {
    return guarded(reason, [&] {
      auto& problem = *static_cast<Problem*>(self);
      problem.case_probes.clear();
      const Variant<Benchmark>* variant = std::exchange(problem.variant, nullptr);
      if (variant != nullptr && variant->release_) variant->release_(problem.benchmark);
    });
  }

  static void destroy(void* self) { delete static_cast<Problem*>(self); }

  Schema<Benchmark> schema_;
  std::vector<const ws_parameter*> params_;
  std::vector<const ws_variant*> variants_;
  std::vector<const ws_metric*> metrics_;
  ws_benchmark table_{};
};

template <class... Benchmarks>
class ExportedPlugin {
 public:
  [[nodiscard]] const ws_plugin* table() const { return &table_; }

 private:
  std::tuple<ExportedBenchmark<Benchmarks>...> benchmarks_;
  std::array<const ws_benchmark*, sizeof...(Benchmarks)> tables_{
      std::get<ExportedBenchmark<Benchmarks>>(benchmarks_).table()...};
  ws_plugin table_{.size = sizeof(ws_plugin),
                   .benchmark_count = sizeof...(Benchmarks),
                   .benchmarks = tables_.data(),
                   .built_for = built_for,
                   .features = is_for_emulator() ? emulator_features.data() : gpu_features.data(),
                   .feature_count = is_for_emulator() ? emulator_features.size() : gpu_features.size()};
};

template <class Benchmark>
consteval bool is_benchmark() {
  constexpr bool describes = requires(Schema<Benchmark> & schema) { Benchmark::describe(schema); };
  constexpr bool sets_up = requires(Benchmark & benchmark, Setup & setup) { benchmark.setup(setup); };
  static_assert(describes, "a benchmark B needs a public static void describe(ws::Schema<B>&)");
  static_assert(sets_up, "a benchmark needs a public void setup(ws::Setup&)");
  static_assert(std::is_default_constructible_v<Benchmark>, "a benchmark is made with no arguments");
  return describes && sets_up && std::is_default_constructible_v<Benchmark>;
}

// What it makes lives until the process ends.
template <class... Benchmarks>
const ws_plugin* export_plugin() {
  if constexpr ((is_benchmark<Benchmarks>() && ...)) {
    return (new ExportedPlugin<Benchmarks...>)->table();
  } else {
    return nullptr;
  }
}

}  // namespace ws::detail
