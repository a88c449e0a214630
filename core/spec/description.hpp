// A benchmark that the spec describes, as it was written.
#pragma once

#include "model/reals.hpp"
#include "spec/aliases.hpp"
#include "spec/call.hpp"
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
  std::optional<Text> size{};
  // At most one of these three gives the first contents.
  std::vector<Text> random{};
  std::optional<Text> fill{}, file{};
  std::optional<Text> symbol{};
  // At most one of these three says what is right. With none, the reference does.
  std::optional<Text> expected_file{}, expected_code{}, check{};
  // How the buffer is held to its right answer.
  StatedTolerance tolerance{};
  std::optional<Text> only{};
  std::optional<Text> unordered{};  // The length of a stretch.

  [[nodiscard]] bool is_result() const { return role == Role::output || role == Role::inout; }
  [[nodiscard]] bool has_contents() const {
    return role == Role::input || role == Role::inout || fill || file || !random.empty();
  }
  // True if the buffer is random, and the spec gives it no range.
  [[nodiscard]] bool has_default_contents() const {
    return (role == Role::input || role == Role::inout) && !fill && !file && random.empty();
  }
};

struct VariantDescription {
  std::string name;
  Location where;
  Call call;
  std::optional<Text> threads{}, grid{}, block{}, shared{};
  std::optional<std::vector<Text>> macros{};  // Those that it is swept over, if it lists them.
  bool is_cooperative = false;
  bool has_own_block = false;  // A sweep's `block` does not replace this variant's.
};

struct Description {
  std::string name;
  Location where;
  Text source;
  std::vector<Text> flags{};
  std::optional<Text> races{}, reference{};
  std::vector<NamedText> params{}, knobs{};
  std::vector<BufferDescription> buffers{};
  std::vector<VariantDescription> variants{};
  StatedTolerance tolerance{};  // For each buffer of reals that has none of its own.
  std::optional<Text> items{}, bytes{}, flops{};

  // The buffer whose `check` covers `buffer`: the buffer itself, or else one whose check names it. Null if none does.
  [[nodiscard]] const BufferDescription* check_that_reads(const BufferDescription& buffer) const;
};

Description read_description(const YamlNode& node);

// A mapping from names to single values. `what` and `example` are for a message.
std::vector<NamedText> read_named(const YamlNode* node, std::string_view what, std::string_view example);

}  // namespace warpsweep
