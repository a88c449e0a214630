#include "build/diagnostics.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// An indented line is the source's own, or goes on with the one above.
bool is_error(const std::string& line) {
  return !line.starts_with(' ') &&
         has_any_of(line, {": error", "catastrophic error", "fatal error",
                           " error   :", " fatal   :", "undefined reference", "cannot find -l"});
}

bool tells_of_machine(const std::string& line) {
  return !line.starts_with(' ') && !has_any_of(line, {"static assertion", "#error"}) &&
         has_any_of(line,
                    {"No space left", "quota exceeded", "File size limit", "File too large", "Read-only file system",
                     "Input/output error", "error while writing", "Could not open output", "Killed", "Terminated",
                     "signal 9", "signal 15", "signal 25", "out of memory", "Cannot allocate memory", "bad_alloc",
                     "Memory allocation failure", "memory exhausted", "Resource temporarily unavailable"});
}

bool tells_of_crash(const std::string& line) {
  return !line.starts_with(' ') && has_any_of(lower(line), {"internal error", "internal compiler error",
                                                            "died due to signal", "segmentation fault"});
}

// A macro replaces its name in a declaration too, and the compiler then sees only the number.
std::string advice_on_macros(const std::string& error, const std::string& source_line,
                             const std::vector<MacroValue>& macros) {
  if (!has_any_of(error, {"expected"})) return "";
  const std::vector<std::string> words = identifiers_in(source_line);
  if (!contains(words, "template") && !contains(words, "constexpr") && !contains(words, "const")) return "";
  for (const MacroValue& macro : macros) {
    if (!macro.text || !has_any_of(source_line, {" " + *macro.text})) continue;
    return "; `define` gives values to macros, and cannot replace a constant or a template parameter: for the latter, "
           "use `knobs`";
  }
  return "";
}

std::string advice_on_linking(const std::string& error) {
  static const Regex toolkits("`(cublasLt|cu(?:blas|dnn|fft|rand|solver|sparse)|cu(?=[A-Z]))");
  if (std::smatch match; std::regex_search(error, match, toolkits))
    return fmt::format("; add -l{} to `flags`", match.str(1) == "cu" ? "cuda" : match.str(1));
  return "; list the file that defines it under `source`, or name its library in `flags`, with -L and -l";
}

}  // namespace

Build troubled_build(const std::string& trouble) {
  return {Status::failed, trouble + "; that is the machine's trouble, so resuming the run tries this case again", "",
          "", EndCause::machine_trouble};
}

CompilerError first_error(const std::string& output, const std::vector<MacroValue>& macros,
                          const std::string& command) {
  constexpr size_t longest_message = 600;
  constexpr size_t longest_log = 4000;
  const std::vector<std::string> lines = split(output, "\n");
  if (lines.empty()) return {troubled_build("the compiler ended without a word")};
  if (const auto trouble = std::ranges::find_if(lines, tells_of_machine); trouble != lines.end())
    return {troubled_build(fmt::format("the compiler could not finish: {:.{}}", *trouble, longest_message))};
  const auto found = std::ranges::find_if(lines, is_error);
  if (const auto crash = std::ranges::find_if(lines, tells_of_crash); crash != lines.end() && crash <= found) {
    return {
        {Status::failed,
         fmt::format("the compiler crashed\n  command: {}\n  log: {:.{}}", command, join(lines, "\n  "), longest_log),
         ""}};
  }
  if (found == lines.end())
    return {{Status::failed, fmt::format("the compiler failed: {:.{}}", join(lines, " "), longest_message), ""}};
  const std::string& error = *found;
  if (const size_t missing = error.find("undefined reference"); missing != std::string::npos)
    return {{Status::failed, error.substr(missing, longest_message) + advice_on_linking(error), ""}};
  const bool is_beyond_limit = has_any_of(error, {"static assertion failed", "static_assert failed"}) ||
                               (error.starts_with("ptxas") &&
                                has_any_of(error, {"too much", "too many", "exceeds", "Register allocation failed"}));
  const std::string advice = has_any_of(error, {"No such file or directory", "file not found"})
                                 ? "; name its folder in the spec, as in `flags: [-Iinclude]`"
                                 : advice_on_macros(error, found + 1 == lines.end() ? "" : found[1], macros);
  return {{is_beyond_limit ? Status::skipped : Status::failed, error.substr(0, longest_message) + advice, ""},
          is_beyond_limit || has_any_of(error, {"): error"})};
}

std::string missing_header(const std::string& output) {
  constexpr std::string_view mark = "fatal error: ";
  const size_t end = output.find(": No such file or directory");
  const size_t start = output.rfind(mark, end);
  return end == output.npos || start == output.npos ? ""
                                                    : output.substr(start + mark.size(), end - start - mark.size());
}

std::vector<std::string> undefined_names(const std::string& output) {
  std::vector<std::string> names;
  for (const std::string& line : split(output, "\n")) {
    const std::vector<std::string> parts = split(line, "\"");
    if (parts.size() == 3 && parts[0].ends_with("error: identifier ") && parts[2] == " is undefined")
      names.push_back(parts[1]);
  }
  return names;
}

}  // namespace warpsweep
