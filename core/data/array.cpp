#include "data/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/headers.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

class BoundedReader {
 public:
  explicit BoundedReader(std::string_view all) : all_(all) {}

  [[nodiscard]] uint64_t size() const { return all_.size(); }

  [[nodiscard]] std::string_view bytes(uint64_t offset, uint64_t count, std::string_view what) const {
    if (offset > size() || count > size() - offset)
      throw UserError(fmt::format("it is cut short: it ends at byte {}, within {}", size(), what));
    return all_.substr(offset, count);
  }

  // A little-endian length of `length_bytes`, and then that much text. `offset` moves past both.
  std::string header(uint64_t& offset, uint64_t length_bytes) const {
    uint64_t length = 0;
    bytes(offset, length_bytes, "its header").copy(reinterpret_cast<char*>(&length), length_bytes);
    std::string text(bytes(offset + length_bytes, length, "its header"));
    offset += length_bytes + length;
    return text;
  }

 private:
  std::string_view all_;
};

// `offset` is set to the header's end.
ArrayHeader read_header(const BoundedReader& file, const std::string& tensor, uint64_t& offset) {
  constexpr std::string_view npy_magic = "\x93NUMPY";
  constexpr uint64_t safetensors_length_bytes = 8;
  if (file.size() == 0) throw UserError("it is empty");
  const std::string_view start = file.bytes(0, safetensors_length_bytes + 1, "its header");
  if (start.starts_with(npy_magic)) {
    const int version = static_cast<unsigned char>(start[npy_magic.size()]);
    if (version < 1 || version > 3) throw UserError(fmt::format("it has version {} of the .npy format", version));
    if (!tensor.empty()) throw UserError("a .npy file holds one array, so it takes no `#`");
    offset = npy_magic.size() + 2;
    return parse_npy_header(file.header(offset, version == 1 ? 2 : 4));
  }
  if (start.back() == '{') return parse_safetensors_header(file.header(offset, safetensors_length_bytes), tensor);
  throw UserError(fmt::format(
      "it is {}; write it with numpy.save or safetensors.torch.save_file",
      start.starts_with("PK") ? "a zip archive, as .npz and .pt files are" : "neither a .npy nor a .safetensors file"));
}

}  // namespace

Array read_array(std::string_view bytes, const std::string& tensor) {
  const BoundedReader file(bytes);
  uint64_t offset = 0;
  const ArrayHeader header = read_header(file, tensor, offset);
  uint64_t needed = header.type->bytes;
  for (const uint64_t side : header.shape) {
    if (__builtin_mul_overflow(needed, side, &needed)) throw UserError("its header gives an impossibly large shape");
  }
  const uint64_t rest = file.size() - offset;
  const uint64_t end = header.end.value_or(std::max(rest, needed));
  if (end < header.begin || end - header.begin != needed) {
    throw UserError(fmt::format("its header's shape and type need {} bytes, and it {} {}", needed,
                                header.end ? "gives them" : "has", static_cast<int64_t>(end - header.begin)));
  }
  return {header.type, header.shape, file.bytes(offset + std::min(header.begin, rest + 1), needed, "its numbers")};
}

Array load_array(const std::filesystem::path& folder, const std::string& name) {
  constexpr std::string_view with_tensor = ".safetensors#";
  const size_t found = name.find(with_tensor);
  const size_t mark = found == std::string::npos ? name.size() : found + with_tensor.size() - 1;
  const std::filesystem::path file = path_from(folder, name.substr(0, mark));
  const auto mapped = std::make_shared<MappedFile>(file);
  try {
    if (!is_regular_file(file)) throw UserError("it is not a file");
    Array array = read_array(mapped->bytes(), name.substr(std::min(mark + 1, name.size())));
    array.owner = mapped;
    return array;
  } catch (const UserError& error) {
    throw UserError(fmt::format("cannot use {}: {}", file.string(), error.what()));
  }
}

// NumPy has no bf16 or fp8.
std::pair<std::string, std::string> start_of_file(const ElementType& type, uint64_t count) {
  if (!contains(std::string_view("iuf"), type.name.front()))
    return {".safetensors", safetensors_header({&type, {count}, ""})};
  constexpr size_t text_bytes = 118;  // The numbers then start at a multiple of 64.
  const std::string text = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                       type.name.front(), type.bytes, count);
  return {".npy", "\x93NUMPY" + std::string{1, 0, text_bytes, 0} + fmt::format("{:<{}}\n", text, text_bytes - 1)};
}

std::string hash_of_array(const Array& array) {
  return to_hex(hash_of(fmt::format("{} {} {}", array.type->name, fmt::join(array.shape, ","), hash_of(array.bytes))));
}

}  // namespace warpsweep
