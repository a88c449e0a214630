// The header of a .safetensors file: {"x": {"dtype": "F32", "shape": [3, 4], "data_offsets": [0, 48]}}
#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>
#include <numeric>

#include "data/headers.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

std::string safetensors_name(const ElementType& type) {
  std::string name = type.name.starts_with('e') ? "f8_" + std::string(type.name) : std::string(type.name);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return name;
}

const ElementType* safetensors_type(const std::string& name) {
  if (name == "BOOL") return find_element_type("u8");
  for (const std::string& known : element_type_names()) {
    if (safetensors_name(*find_element_type(known)) == name) return find_element_type(known);
  }
  throw UserError(fmt::format("it holds the type `{}`, and only integers, reals and booleans can be read", name));
}

std::vector<uint64_t> counts_in(const nlohmann::json& list) {
  if (!list.is_array() || !std::ranges::all_of(list, [](const auto& one) { return one.is_number_unsigned(); }))
    throw UserError("its header has a shape or an offset that is no count");
  return list.get<std::vector<uint64_t>>();
}

const nlohmann::json& chosen_tensor(const nlohmann::json& tensors, const std::string& name) {
  constexpr size_t most_listed = 30;
  if (name.empty() && tensors.size() == 1) return tensors.front();
  if (tensors.contains(name)) return tensors.at(name);
  std::vector<std::string> names;
  for (const auto& item : tensors.items()) names.push_back(item.key());
  std::string advice = suggest(name.substr(0, 200), names);
  if (names.size() > most_listed && advice.starts_with("choose"))
    advice = fmt::format("it has {}, such as {}", names.size(), names.front());
  if (name.empty()) throw UserError("it needs a `#` and a tensor's name; " + advice);
  throw UserError(fmt::format("it has no tensor `{}`; {}", name, advice));
}

}  // namespace

ArrayHeader parse_safetensors_header(const std::string& text, const std::string& tensor) {
  try {
    nlohmann::json tensors = nlohmann::json::parse(text);
    tensors.erase("__metadata__");
    const nlohmann::json& entry = chosen_tensor(tensors, tensor);
    const std::vector<uint64_t> offsets = counts_in(entry.at("data_offsets"));
    if (offsets.size() != 2) throw UserError("its header does not give two offsets");
    return {safetensors_type(entry.at("dtype").get<std::string>()), counts_in(entry.at("shape")), offsets[0],
            offsets[1]};
  } catch (const nlohmann::json::exception& error) {
    throw UserError(fmt::format("its header is damaged: {:.200}", error.what()));
  }
}

std::string safetensors_header(const Array& array) {
  const uint64_t bytes =
      std::accumulate(array.shape.begin(), array.shape.end(), uint64_t{array.type->bytes}, std::multiplies{});
  const nlohmann::json entry{
      {"dtype", safetensors_name(*array.type)}, {"shape", array.shape}, {"data_offsets", {0, bytes}}};
  const std::string text = nlohmann::json{{"array", entry}}.dump();
  const uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
}

}  // namespace warpsweep
