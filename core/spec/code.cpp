#include "spec/code.hpp"

#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// Calls visit(name, offset) for each free name. In Python, a name within an f-string counts, and a keyword argument's
// name does not.
void for_each_free_name(const std::string& code, const std::function<void(const std::string&, size_t)>& visit,
                        bool is_python = false) {
  static const Regex cpp_token(
      R"(//.*|/\*[\s\S]*?\*/|#\s*include.*|"(?:\\.|[^"\\])*"|'\\?.'|(?:\.|->|::)\s*\w+|\d[\w.']*)"
      R"(|([A-Za-z_]\w*(?:\.size\b(?!\s*\())?))");
  static const Regex python_token(R"(#.*|"[^"{\n]*"|'[^'{\n]*'|\.\s*\w+|\d\w*|[(,]\s*\w+\s*=(?!=)|([A-Za-z_]\w*))");
  const Regex& token = is_python ? python_token : cpp_token;
  for (std::sregex_iterator found(code.begin(), code.end(), token); found != std::sregex_iterator(); ++found) {
    if ((*found)[1].matched) visit(found->str(), static_cast<size_t>(found->position()));
  }
}

}  // namespace

std::vector<Text> SpecCode::names() const {
  std::vector<Text> found;
  for (const Text& text : {prepare.value_or(Text{}), statements}) {
    const auto add = [&](const std::string& name, size_t offset) {
      if (std::ranges::find(found, name, &Text::text) == found.end()) found.push_back({name, text.at(offset)});
    };
    for_each_free_name(text.text, add, is_python());
  }
  return found;
}

bool SpecCode::takes(const std::string& name) const {
  static const Regex declarator(R"(\s*([({]|=[^=]))");
  const std::string code = whole();
  std::optional<bool> is_taken;
  size_t end_of_last = std::string::npos;
  for_each_free_name(code, [&](const std::string& found, size_t offset) {
    const bool follows_type =
        end_of_last != std::string::npos && code.find_first_not_of(" \t\n", end_of_last) == offset;
    end_of_last = offset + found.size();
    if (found == name && !is_taken)
      is_taken = !follows_type &&
                 !std::regex_search(code.c_str() + end_of_last, declarator, std::regex_constants::match_continuous);
  });
  return is_taken.value_or(false);
}

std::string with_free_names(const std::string& code,
                            const std::function<std::string(const std::string&)>& replacement) {
  std::string text;
  size_t copied = 0;
  for_each_free_name(code, [&](const std::string& name, size_t offset) {
    text += code.substr(copied, offset - copied) + replacement(name);
    copied = offset + name.size();
  });
  return text + code.substr(copied);
}

}  // namespace warpsweep
