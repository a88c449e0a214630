// A plugin loaded into this process. Only a child process, or `replay`, does that.
#pragma once

#include <warpsweep/abi.h>

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "model/error.hpp"

namespace warpsweep {

// A case in the terms of its plugin.
class BoundCase {
 public:
  BoundCase(const ws_benchmark& table, const Benchmark& benchmark, const Case& which);
  BoundCase(const BoundCase&) = delete;
  BoundCase& operator=(const BoundCase&) = delete;

  [[nodiscard]] const ws_benchmark& table() const { return *table_; }
  [[nodiscard]] const Benchmark& benchmark() const { return *benchmark_; }
  [[nodiscard]] const Variant& variant() const { return benchmark_->variants[abi_.variant]; }
  [[nodiscard]] const Case& which() const { return which_; }
  [[nodiscard]] const ws_case* abi() const { return &abi_; }

 private:
  std::vector<const ws_value*> bind(const std::vector<Parameter>& parameters, const Settings& settings);

  const ws_benchmark* table_;
  const Benchmark* benchmark_;
  Case which_;
  std::deque<ws_value> values_;
  std::vector<const ws_value*> params_, knobs_;
  ws_case abi_{};
};

UserError unusable_plugin(const std::filesystem::path& file, const std::string& cause);

// The file stays loaded until the process ends: a CUDA runtime does not survive being unloaded.
class Library {
 public:
  // Throws a UserError with the cause, if the file is no plugin for the kind of device that its name says.
  explicit Library(const std::filesystem::path& file) : Library(file, kind_of_plugin(file.string())) {}
  // For a plugin that the runner has built, which is in no file.
  static Library from_bytes(const std::string& bytes, DeviceKind kind);

  [[nodiscard]] const std::vector<Benchmark>& benchmarks() const { return benchmarks_; }
  [[nodiscard]] const std::string& built_for() const { return built_for_; }
  [[nodiscard]] BoundCase bind(const Case& which) const;

 private:
  Library(const std::filesystem::path& file, DeviceKind kind);

  std::vector<ws_benchmark> tables_;
  std::vector<Benchmark> benchmarks_;
  std::string built_for_;
};

}  // namespace warpsweep
