#include "capture/kernel_names.hpp"

#include "build/scan.hpp"
#include "described/call/kernel.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

std::string id_of(const std::string& symbol) { return to_hex(hash_of(symbol)).substr(10); }

std::string whole_name_of(const std::string& symbol) {
  const std::string name = read_kernel({symbol, {}}).name;
  return name.starts_with("_Z") ? plain_label(symbol) : name;
}

void add_to(ShapeTally& sum, const ShapeTally& more) {
  sum.launches += more.launches;
  sum.launches_in_graphs += more.launches_in_graphs;
  sum.nanoseconds += more.nanoseconds;
  if (sum.first_launch == 0) sum.first_launch = more.first_launch;
}

}  // namespace

std::vector<KernelTally> tally_kernels(const std::vector<ShapeTally>& tallies) {
  static const Regex namespaces(R"(\w+::)");
  std::map<std::string, std::map<std::pair<Dim3, Dim3>, ShapeTally>> by_symbol;
  for (const ShapeTally& one : tallies)
    add_to(by_symbol[one.symbol]
               .try_emplace({one.grid, one.block}, ShapeTally{one.symbol, one.grid, one.block})
               .first->second,
           one);
  std::vector<KernelTally> kernels;
  for (const auto& [symbol, shapes] : by_symbol) {
    KernelTally& kernel = kernels.emplace_back(
        KernelTally{symbol, std::regex_replace(whole_name_of(symbol), namespaces, ""), id_of(symbol), {}});
    for (const auto& [shape, tally] : shapes) add_to(kernel.all, kernel.shapes.emplace_back(tally));
    std::ranges::stable_sort(kernel.shapes, std::greater{}, &ShapeTally::nanoseconds);
  }
  std::ranges::stable_sort(kernels, std::greater{}, [](const KernelTally& one) { return one.all.nanoseconds; });
  return kernels;
}

NameMatch match_of(const std::string& wanted, const std::string& symbol) {
  const std::string given(trimmed(wanted));
  if (given == id_of(symbol) || (given == symbol && given.starts_with("_Z"))) return NameMatch::exact;
  // A profiler shows a kernel with its type and its parameters.
  const std::string name = whole_name_of(symbol), asked = read_kernel({given, {}}).name;
  const auto base = [](const std::string& text) { return std::string(trimmed(without_template_arguments(text))); };
  if (is_named(base(name), base(asked))) {
    static const Regex namespaces(R"(\w+::)");
    const auto plain = [](const std::string& text) { return std::regex_replace(text, namespaces, ""); };
    if (starts_with_arguments(plain(name), plain(asked))) return NameMatch::by_name;
  }
  const std::vector<std::string> words = identifiers_in(asked), own = identifiers_in(name);
  const bool has_words = !words.empty() && !contains(asked, '<') &&
                         std::ranges::all_of(words, [&](const std::string& word) { return contains(own, word); });
  return has_words ? NameMatch::by_words : NameMatch::none;
}

}  // namespace warpsweep::capture
