// What a benchmark's `describe` fills in.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hook.cuh"
#include "parameter.cuh"
#include "setup.cuh"

namespace ws {

// What a variant needs for a given block. With no grid, `auto` is one thread for each item of work.
struct Shape {
  Grid grid{};
  size_t shared_bytes = 0;
};

namespace detail {

template <class Benchmark>
class ExportedBenchmark;

}  // namespace detail

// One way to solve the benchmark. Unless told otherwise it takes any grid, and blocks of 256 threads.
template <class Benchmark>
class Variant {
 public:
  // Sees the parameters and knobs, but no buffers. It makes no CUDA call, and may throw ws::Skip.
  using ShapeFunction = detail::Hook<detail::Use::shape, Shape(const Benchmark&, dim3 block)>;
  using RunFunction = detail::Hook<detail::Use::run, void(Benchmark&, Launch&)>;
  using PrepareFunction = detail::Hook<detail::Use::prepare, void(Benchmark&, Setup&)>;
  using ReleaseFunction = detail::Hook<detail::Use::release, void(Benchmark&)>;

  // It needs a grid that covers the problem: a smaller one is skipped.
  Variant& covers(ShapeFunction shape = {}) { return launched(WS_COVERING_GRID, std::move(shape)); }
  Variant& any_grid(ShapeFunction shape = {}) { return launched(WS_ANY_GRID, std::move(shape)); }
  // It picks its own grid and block, so it runs once however many the spec sweeps.
  Variant& own_shape() { return launched(WS_OWN_SHAPE, {}); }

  Variant& block(unsigned x, unsigned y = 1, unsigned z = 1) {
    table_.block[0] = x;
    table_.block[1] = y;
    table_.block[2] = z;
    return *this;
  }

  template <class Field>
  Variant& knob(const Parameter<Benchmark, Field>& knob) {
    knobs_.push_back(knob.setting());
    return *this;
  }

  // It computes another answer, so it is shown for scale and never wins.
  Variant& yardstick() { return flagged(WS_YARDSTICK); }
  // What it leaves, with its default knobs and shape, is the right answer for each result that `setup` gives no other.
  Variant& reference() { return flagged(WS_REFERENCE); }
  // It synchronises with the host, or works on it, and that is part of its time.
  Variant& waits_on_host() { return flagged(WS_WAITS_ON_HOST); }
  // One more launch, untimed, records when each of its kernels and copies ran.
  Variant& timeline() { return flagged(WS_TIMELINE); }

  // Untimed, before and after each case. A `prepare` that throws gets no `release`.
  Variant& prepare(PrepareFunction hook) {
    prepare_ = std::move(hook);
    return flagged(prepare_.flags);
  }
  Variant& release(ReleaseFunction hook) {
    release_ = std::move(hook);
    return flagged(release_.flags);
  }

 private:
  template <class>
  friend class Schema;
  friend class detail::ExportedBenchmark<Benchmark>;

  Variant& flagged(uint32_t flags) {
    table_.flags |= flags;
    return *this;
  }
  Variant& launched(uint32_t kind, ShapeFunction shape) {
    table_.launch_kind = kind;
    shape_ = std::move(shape);
    return flagged(shape_.flags);
  }

  ws_variant table_{sizeof(ws_variant), 0, WS_ANY_GRID, {256, 1, 1}, nullptr, nullptr, nullptr, 0};
  std::vector<const detail::Setting<Benchmark>*> knobs_;
  std::vector<const ws_parameter*> knob_tables_;
  ShapeFunction shape_;
  RunFunction run_;
  PrepareFunction prepare_;
  ReleaseFunction release_;
  std::function<void(Benchmark&, Setup&)> reserve_;  // Runs after `prepare_`.
};

template <class Benchmark>
class Schema {
 public:
  Schema& name(const std::string& name, const std::string& help = "") {
    name_ = name;
    help_ = help;
    return *this;
  }
  // Types exported under one name become the choices of its `dtype` parameter. The first is the default.
  template <class T>
  Schema& dtype(T /*example*/) {
    dtype_ = type_name<T>();
    return *this;
  }
  // Ranks its cases with those of another benchmark that have the same parameters.
  Schema& races(const std::string& task) {
    task_ = task;
    return *this;
  }
  // Declares a metric of its own, which Setup::metric then supplies.
  Schema& metric(const std::string& name, const std::string& help = "") {
    metrics_.push_back({sizeof(ws_metric), arena_.text(name), arena_.text(help)});
    return *this;
  }

  // A parameter is part of the problem: `setup` sees it, and each value gets its own inputs and ranking.
  template <class Field>
  Parameter<Benchmark, Field> param(const std::string& name, Field Benchmark::*field, const std::string& help = "") {
    return {arena_, add(params_, name, help), field};
  }
  // A knob tunes the variants that it is given to: `setup` sees only its default.
  template <class Field>
  Parameter<Benchmark, Field> knob(const std::string& name, Field Benchmark::*field, const std::string& help = "") {
    return {arena_, add(knobs_, name, help), field};
  }

  Variant<Benchmark>& variant(const std::string& name, typename Variant<Benchmark>::RunFunction run,
                              const std::string& help = "") {
    Variant<Benchmark>& variant = variants_.emplace_back();
    variant.table_.name = arena_.text(name);
    variant.table_.help = arena_.text(help);
    variant.run_ = std::move(run);
    return variant.flagged(variant.run_.flags);
  }

  // A variant that is one call in the style of CUB: given no workspace, it only sets `bytes` to what it needs.
  // The workspace is allocated outside the timing.
  Variant<Benchmark>& library(
      const std::string& name,
      detail::Hook<detail::Use::library, cudaError_t(Benchmark&, void* workspace, size_t& bytes, cudaStream_t)> call,
      const std::string& help = "") {
    const auto workspace = std::make_shared<Span<std::byte>>();
    const auto run = [=](Benchmark& benchmark, Launch& launch) {
      size_t bytes = workspace->size();
      cuda(call(benchmark, workspace->data(), bytes, launch.stream));
    };
    Variant<Benchmark>& added = variant(name, run, help).own_shape().flagged(call.flags);
    added.reserve_ = [=](Benchmark& benchmark, Setup& setup) {
      size_t bytes = 0;
      cuda(call(benchmark, nullptr, bytes, setup.launch().stream));
      *workspace = setup.scratch<std::byte>("workspace", bytes);
    };
    return added;
  }

 private:
  friend class detail::ExportedBenchmark<Benchmark>;
  using Settings = std::deque<detail::Setting<Benchmark>>;

  detail::Setting<Benchmark>& add(Settings& settings, const std::string& name, const std::string& help) {
    auto& setting = settings.emplace_back();
    setting.table.size = sizeof(ws_parameter);
    setting.table.name = arena_.text(name);
    setting.table.help = arena_.text(help);
    return setting;
  }

  detail::Arena arena_;
  std::string name_, help_, dtype_, task_;
  Settings params_, knobs_;
  std::deque<Variant<Benchmark>> variants_;
  std::vector<ws_metric> metrics_;
};

}  // namespace ws
