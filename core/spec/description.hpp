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
  // At most one of these two gives the right answer.
  std::optional<Text> expected_file{}, expected_code{};
  std::optional<Tolerance> tolerance{};

  [[nodiscard]] bool is_result() const { return role == Role::output || role == Role::inout; }
  [[nodiscard]] bool has_contents() const {
    return role == Role::input || role == Role::inout || fill || file || !random.empty();
  }
};

struct VariantDescription {
  std::string name;
  Location where;
  Call call;
  std::optional<Text> threads{}, grid{}, block{}, shared{};
  std::optional<std::vector<Text>> macros{};  // Those that it is swept over, if it lists them.
  bool is_cooperative = false;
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
  std::optional<Text> items{}, bytes{}, flops{};
};

Description read_description(const YamlNode& node);

// A mapping from names to single values. `what` and `example` are for a message.
std::vector<NamedText> read_named(const YamlNode* node, std::string_view what, std::string_view example);

}  // namespace warpsweep
