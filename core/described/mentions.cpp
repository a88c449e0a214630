#include "described/mentions.hpp"

#include <bit>

#include "build/scan.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {

uint64_t Mention::bits() const {
  const auto* real = std::get_if<double>(&number);
  return real != nullptr ? std::bit_cast<uint64_t>(*real) : static_cast<uint64_t>(std::get<int64_t>(number));
}

std::vector<Mention> mentions_in(const CaseValues& values, const Text& code) {
  const Described& described = values.described();
  // The `x` of `grid.x` is no buffer.
  static const Regex member(R"(\.\s*[A-Za-z_]\w*)");
  std::vector<Mention> mentions;
  for (const std::string& name : identifiers_in(std::regex_replace(code.text, member, " "))) {
    if (name == "i" || contains(names_of(mentions), name)) continue;
    const Location where = code.at(find_word(code.text, name));
    const auto is_let = [&](const NamedText& let) { return let.name.text == name; };
    if (const BufferDescription* buffer = described.buffer_named(name)) {
      mentions.push_back({name, where, buffer});
    } else if (contains(names_of(described.benchmark.params), name) ||
               std::ranges::any_of(described.aliases.lets, is_let)) {
      const Value value = values.of(Text{name, where});
      if (!is_word(value)) mentions.push_back({name, where, nullptr, value});
    }
  }
  return mentions;
}

bool has_stated_answer(const CaseValues& values, const BufferDescription& buffer) {
  return buffer.expected_code &&
         std::ranges::none_of(mentions_in(values, *buffer.expected_code), [](const Mention& mention) {
           return mention.buffer != nullptr && mention.buffer->has_default_contents();
         });
}

}  // namespace warpsweep
