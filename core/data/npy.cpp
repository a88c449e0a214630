// The header of a .npy file: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
#include <fmt/format.h>

#include <charconv>

#include "data/headers.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// What follows the key's colon, to the header's end.
std::string_view after_key(std::string_view text, const std::string& key) {
  const size_t colon = text.find(':', text.find("'" + key + "'"));
  if (colon == std::string_view::npos) throw UserError(fmt::format("its header has no `{}`", key));
  return trimmed(text.substr(colon + 1));
}

std::string_view enclosed(std::string_view text, char opening, char closing) {
  const size_t end = text.find(closing, 1);
  if (!text.starts_with(opening) || end == std::string_view::npos) throw UserError("its header is damaged");
  return text.substr(1, end - 1);
}

const ElementType* npy_type(std::string_view text) {
  if (text.starts_with('[')) throw UserError("it holds a structured type; save each field as an array of its own");
  const std::string_view described = enclosed(text, '\'', '\'');
  const std::string_view code = described.substr(std::min<size_t>(1, described.size()));
  if (described.starts_with('>') && !code.ends_with('1'))
    throw UserError("it is big-endian; save array.astype(array.dtype.newbyteorder('<'))");
  if (code == "b1") return find_element_type("u8");
  // NumPy has no name for bf16, so ml_dtypes' is saved as two raw bytes.
  if (code == "V2") return find_element_type("bf16");
  if (code.size() == 2 && code[1] >= '1' && code[1] <= '8') {
    if (const ElementType* type = find_element_type(fmt::format("{}{}", code[0], 8 * (code[1] - '0')))) return type;
  }
  const char* kind = code.starts_with('c') ? "complex numbers" : code.starts_with('O') ? "Python objects" : "the type";
  throw UserError(fmt::format("it holds {} `{}`, and only integers, reals and booleans can be read", kind,
                              described.substr(0, 20)));
}

}  // namespace

ArrayHeader parse_npy_header(const std::string& text) {
  ArrayHeader header{.type = npy_type(after_key(text, "descr"))};
  for (const std::string& side : split(enclosed(after_key(text, "shape"), '(', ')'), ", L")) {
    const auto [end, error] = std::from_chars(side.data(), side.data() + side.size(), header.shape.emplace_back());
    if (error != std::errc{} || end != side.data() + side.size()) throw UserError("its header's shape is damaged");
  }
  const bool has_one_order = std::ranges::count_if(header.shape, [](uint64_t side) { return side > 1; }) < 2;
  if (!after_key(text, "fortran_order").starts_with("False") && !has_one_order)
    throw UserError(
        "it is in Fortran order; save numpy.ascontiguousarray(array), or array.T for a column-major kernel");
  return header;
}

}  // namespace warpsweep
