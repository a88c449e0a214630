#include "spec/call.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {
namespace {

Text part_of(const Text& whole, size_t begin, size_t end) {
  const size_t first = std::min(whole.text.find_first_not_of(" \t\r\n", begin), end);
  return {std::string(trimmed(std::string_view(whole.text).substr(first, end - first))), whole.at(first)};
}

// Of the `(` that the text's last character closes.
size_t last_opening(const std::string& text) {
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    if (depth == 0) return at;
  }
  return std::string::npos;
}

std::vector<Text> read_arguments(const Text& text, bool in_angles) {
  std::vector<Text> arguments = split_at_commas(text, in_angles);
  for (const Text& argument : arguments) {
    if (argument.text.empty()) argument.where.fail("an argument is missing here");
  }
  return arguments;
}

}  // namespace

std::vector<Text> split_at_commas(const Text& text, bool in_angles) {
  const std::string& all = text.text;
  if (trimmed(all).empty()) return {};
  std::vector<Text> parts;
  std::string open;
  size_t start = 0;
  for (size_t at = 0; at < all.size(); ++at) {
    const char c = all[at];
    if (all.compare(at, 2, "<<") == 0) {
      ++at;
    } else if (contains(std::string_view("([{"), c) || (c == '<' && in_angles && !open.ends_with('('))) {
      open += c;
    } else if (!open.empty() && (c == '>' ? open.back() == '<' : contains(std::string_view(")]}"), c))) {
      open.pop_back();
    } else if (c == ',' && open.empty()) {
      parts.push_back(part_of(text, start, at));
      start = at + 1;
    }
  }
  parts.push_back(part_of(text, start, all.size()));
  return parts;
}

Call parse_call(const Text& text) {
  Text whole = part_of(text, 0, text.text.find_last_not_of("; \t\r\n") + 1);
  std::ranges::replace_if(
      whole.text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  if (const size_t launch = whole.text.find("<<<"); launch != std::string::npos)
    whole.at(launch).fail(
        "leave out the <<<>>>: the variant's `block`, and its `threads` or `grid`, give the shape; or write `host` for "
        "`call`");
  const size_t opening = whole.text.ends_with(')') ? last_opening(whole.text) : std::string::npos;
  if (opening == std::string::npos)
    whole.where.fail("write the call as \"kernel(a, b, n)\" or \"kernel<8>(a, b, n)\", with the quotes");

  const Text head = part_of(whole, 0, opening);
  const size_t angle = std::min(head.text.find('<'), head.text.size());
  Call call{part_of(head, 0, angle), {}, read_arguments(part_of(whole, opening + 1, whole.text.size() - 1), false)};
  const std::vector<std::string> names = split(call.kernel.text, ":");
  if (names.empty() || !std::ranges::all_of(names, is_identifier)) {
    call.kernel.where.fail(
        fmt::format("`{}` is no kernel's name; a `call` is one launch, and several go in `host`", head.text));
  }
  if (angle == head.text.size()) return call;
  if (!head.text.ends_with('>')) head.at(angle).fail("this `<` is never closed");
  call.template_arguments = read_arguments(part_of(head, angle + 1, head.text.size() - 1), true);
  return call;
}

}  // namespace warpsweep
