// A benchmark that a spec describes, and what its expressions come to in one case.
#pragma once

#include <memory>
#include <set>

#include "build/units.hpp"
#include "model/element_type.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// The __device__ variable that holds a compiled default argument.
constexpr const char* default_variable_prefix = "ws_default_";
inline std::string default_variable(size_t argument) { return default_variable_prefix + std::to_string(argument); }

// The count of multiprocessors where no GPU can be asked. Any count shows the same mistakes, and this one divides by
// much.
constexpr uint32_t assumed_sms = 128;

struct Described {
  // `plugin` is from `declare`, with its source's text.
  Described(const Spec& spec, const Plugin& plugin, std::vector<DataFile> its_data);

  // Null if there is none. C++ tells A from a, and so does this.
  [[nodiscard]] const BufferDescription* buffer_named(std::string_view name) const;
  // The buffer whose `NAME.size` this name is, or null.
  [[nodiscard]] const BufferDescription* buffer_sized_by(const Expression& name) const;
  // Whether a `check` judges the buffer, which then has no right answer.
  [[nodiscard]] bool is_left_to_check(const BufferDescription& buffer) const;
  // Such an answer holds for only one set of inputs.
  [[nodiscard]] bool has_answer_in_file() const;
  // Whether C++ that has this name means a parameter, knob or `let` of the spec's, or `sms`. Letter case counts.
  [[nodiscard]] bool has_value_named(const std::string& name) const;
  // How the source is compiled for code that has these names. See units_for.
  [[nodiscard]] const Units& units(const std::vector<std::string>& names, Need need) const;
  // The variant's own `source`, or else the benchmark's.
  [[nodiscard]] const std::shared_ptr<const Source>& source_of(const VariantDescription& variant) const;
  // See constant_names_in. `unit` is the one that `code` is compiled in.
  [[nodiscard]] const std::set<std::string>& constant_names(const SpecCode& code, const Source& unit) const;

  Benchmark benchmark;
  Description description;
  Aliases aliases;
  std::shared_ptr<const Source> source;  // Without its Python, and without the variants' own files.
  std::shared_ptr<const Source> whole_source;
  std::vector<DataFile> data;

 private:
  std::map<std::string, std::shared_ptr<const Source>> own_sources_;  // By the variant's name.
  mutable std::map<std::pair<std::vector<std::string>, Need>, Units> units_;
  mutable std::map<std::string, std::set<std::string>> constant_names_;
};

// Its functions throw a UserError that points into the spec.
class CaseValues {
 public:
  // `sms` is the device's count of multiprocessors, and `grid` the one that is launched, where they are known.
  CaseValues(const Described& described, Case which, uint32_t sms = 0, std::optional<Dim3> grid = {})
      : described_(&described), which_(std::move(which)), sms_(sms), grid_(grid) {}

  [[nodiscard]] const Described& described() const { return *described_; }
  [[nodiscard]] const Case& which() const { return which_; }
  [[nodiscard]] const VariantDescription& variant() const;
  [[nodiscard]] const Source& source() const { return *described_->source_of(variant()); }

  [[nodiscard]] Value of(const Expression& expression) const;
  [[nodiscard]] Value of(const Text& text) const { return of(described_->aliases.read(text)); }
  // The value of a parameter, knob, macro or `let`. Empty for any other name.
  [[nodiscard]] std::optional<Value> named(const Text& name) const;
  // A whole number from 0 up. `what` names it in an error.
  [[nodiscard]] uint64_t count_of(const Text& text, std::string_view what) const;

  // `path` may name parameters, as "matrices/{name}.npy" does.
  [[nodiscard]] const DataFile& file_at(const Text& path) const;
  [[nodiscard]] const ElementType& type_of(const BufferDescription& buffer) const;
  // In elements.
  [[nodiscard]] uint64_t size_of(const BufferDescription& buffer) const;

 private:
  [[nodiscard]] Value look_up(const Expression& name) const;

  const Described* described_;
  Case which_;
  uint32_t sms_;
  std::optional<Dim3> grid_;
  mutable size_t sizes_being_worked_out_ = 0;
};

// The name `NAME.size`, as an expression.
Expression size_name(const BufferDescription& buffer);

// The buffers that the variant's call or statements name. Python may return the other results, so it has those too.
std::vector<const BufferDescription*> buffers_given(const Described& described, const VariantDescription& variant);
// Whether a case has the buffer. A case has only the scratch that its variant or a `check` names.
bool has_buffer(const CaseValues& values, const BufferDescription& buffer);

// How many elements each of the buffer's unordered stretches has. 0 if the buffer's order counts.
uint64_t stretch_of(const CaseValues& values, const BufferDescription& buffer);

}  // namespace warpsweep
