// A benchmark that the spec describes, as it was written.
#pragma once

#include "model/reals.hpp"
#include "spec/aliases.hpp"
#include "spec/call.hpp"
#include "spec/code.hpp"
#include "spec/structs.hpp"
#include "spec/yaml.hpp"

namespace warpsweep {

// `new --from` leaves it where only the author can know.
constexpr std::string_view to_fill_in = "TODO";

struct BufferDescription {
  enum class Role { input, output, inout, scratch };

  std::string name;
  Location where;
  Role role = Role::input;
  std::optional<Text> type{};  // "f32", or a parameter. With none, it is the file's.
  std::vector<Text> shape{};   // The sides, whose product is the size. `size` gives one side.
  // At most one of these gives the first contents.
  std::vector<Text> random{};
  bool is_normal = false;
  std::optional<Text> fill{}, file{}, values{};
  bool is_set_up = false;       // The benchmark's `setup` names the buffer, and so may change those contents.
  bool has_pointers = false;    // Its files hold buffers' old addresses, which are moved to their new places.
  bool has_equal_nans = false;  // Any NaN passes where NaN is expected.
  std::optional<Text> symbol{};
  std::vector<Text> members{};        // The types of a struct's members, if the buffer's bytes are an array of structs.
  std::optional<uint64_t> address{};  // Where the buffer lay in the program that the data files are from.
  // At most one of these three says what is right. With none, the reference does.
  std::optional<Text> expected_file{}, expected_code{}, check{};
  // How the buffer is held to its right answer.
  StatedTolerance tolerance{};
  std::optional<Text> only{};
  std::optional<Text> unordered{};  // The length of a stretch.

  [[nodiscard]] bool is_result() const { return role == Role::output || role == Role::inout; }
  // True if a kernel may get at the buffer without its being an argument.
  [[nodiscard]] bool is_reached_indirectly() const { return role != Role::scratch && (address || symbol); }
  [[nodiscard]] bool is_read() const { return role == Role::input || role == Role::inout; }
  [[nodiscard]] bool has_stated_contents() const { return fill || file || values || !random.empty() || is_set_up; }
  [[nodiscard]] bool has_contents() const { return is_read() || is_normal || has_stated_contents(); }
  // True if the buffer is random, and the spec gives it no range.
  [[nodiscard]] bool has_default_contents() const { return is_read() && !has_stated_contents(); }
};

struct VariantDescription {
  enum class Kind { call, host, cpu, python };

  std::string name;
  Location where;
  Kind kind = Kind::call;
  Call call{};                   // Empty for the other kinds.
  SpecCode code{};               // Empty for a `call`.
  std::optional<Text> source{};  // The file with a call's kernel, if that is not the benchmark's.
  std::optional<Text> threads{}, grid{}, block{}, shared{}, cluster{};
  std::optional<std::vector<Text>> macros{};  // Those that it is swept over, if it lists them.
  bool is_cooperative = false;
  bool has_own_block = false;  // A sweep's `block` does not replace this variant's.
  // A launcher may choose its grid itself, or its whole shape.
  bool takes_shape = true, takes_grid = true;

  // Such a variant serves only as the reference.
  [[nodiscard]] bool is_on_cpu() const { return kind == Kind::cpu || code.arrays == "numpy"; }
};

struct Description {
  std::string name;
  Location where;
  std::vector<Text> sources;
  std::vector<Text> flags{};
  std::optional<Text> races{}, reference{};
  std::vector<NamedText> params{}, knobs{};
  std::vector<BufferDescription> buffers{};
  std::vector<StructDescription> structs{};
  std::vector<TensorMapDescription> tensor_maps{};
  std::vector<VariantDescription> variants{};
  std::optional<SpecCode> setup{};
  StatedTolerance tolerance{};  // For each buffer of reals that has none of its own.
  std::optional<Text> items{}, bytes{}, flops{};

  // The statements of `setup` and of the variants.
  [[nodiscard]] std::vector<SpecCode> statements() const;
  // Those of them that are C++, as one text.
  [[nodiscard]] std::string all_code() const;
  // The buffer whose `check` covers `buffer`: the buffer itself, or else one whose check names it. Null if none does.
  [[nodiscard]] const BufferDescription* check_that_reads(const BufferDescription& buffer) const;
};

Description read_description(const YamlNode& node);

// A mapping from names to single values. `what` and `example` are for a message.
std::vector<NamedText> read_named(const YamlNode* node, std::string_view what, std::string_view example);

}  // namespace warpsweep
