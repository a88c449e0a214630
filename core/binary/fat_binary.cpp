#include "binary/fat_binary.hpp"

#include <lz4.h>
#include <zstd.h>

#include <optional>

#include "binary/object_file.hpp"

namespace warpsweep {
namespace {

// The section .nv_fatbin has a fat binary for each source file: this header, and then entries.
struct FatHeader {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t entries_bytes;
};
constexpr uint32_t fat_magic = 0xba55ed50;

struct FatEntry {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t padded_bytes;
  uint32_t compressed_bytes, unused;
  uint32_t code_version, architecture;
  uint64_t name_place, flags, reserved, plain_bytes;
};
constexpr uint16_t ptx_entry = 1;
constexpr uint64_t lz4_flag = 0x2000, zstd_flag = 0x8000;
constexpr uint64_t one_architecture_flag = 0x100000;  // Such as compute_90a, which later GPUs cannot run.
constexpr uint64_t most_ptx_bytes = 1 << 30;

// Takes a header and its contents off the front of `rest`. Empty if there is no room for them.
template <class Header>
std::optional<std::pair<Header, std::string_view>> take_part(std::string_view& rest, uint64_t Header::*bytes) {
  Header header{};
  if (rest.size() < sizeof header) return {};
  rest.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.header_bytes < sizeof header || header.header_bytes > rest.size()) return {};
  const std::string_view contents = rest.substr(header.header_bytes, header.*bytes);
  rest.remove_prefix(header.header_bytes + contents.size());
  return std::pair{header, contents};
}

// Empty if the contents are damaged.
std::string plain_text(const FatEntry& entry, std::string_view contents) {
  std::string text(contents);
  if ((entry.flags & (lz4_flag | zstd_flag)) != 0) {
    const std::string_view packed = contents.substr(0, entry.compressed_bytes);
    text.assign(std::min(entry.plain_bytes, most_ptx_bytes), '\0');
    const bool is_whole =
        (entry.flags & zstd_flag) != 0
            ? ZSTD_isError(ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size())) == 0
            : LZ4_decompress_safe(packed.data(), text.data(), int(packed.size()), int(text.size())) >= 0;
    if (!is_whole) return "";
  }
  text.resize(std::min(text.find('\0'), text.size()));
  return text;
}

std::string latest_ptx(std::string_view entries, uint32_t compute_capability) {
  std::optional<std::pair<FatEntry, std::string_view>> latest;
  while (const auto part = take_part(entries, &FatEntry::padded_bytes)) {
    const FatEntry& entry = part->first;
    const bool can_run = (entry.flags & one_architecture_flag) != 0 ? entry.architecture == compute_capability
                                                                    : entry.architecture <= compute_capability;
    if (entry.kind == ptx_entry && can_run && (!latest || entry.architecture >= latest->first.architecture))
      latest = part;
  }
  return latest ? plain_text(latest->first, latest->second) : "";
}

}  // namespace

std::vector<std::string> ptx_in_library(std::string bytes, uint32_t compute_capability) {
  const ObjectFile library(std::move(bytes));
  std::string_view rest = library.section_named(".nv_fatbin");
  std::vector<std::string> modules;
  while (const auto part = take_part(rest, &FatHeader::entries_bytes)) {
    if (part->first.magic != fat_magic) break;
    if (std::string text = latest_ptx(part->second, compute_capability); !text.empty())
      modules.push_back(std::move(text));
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
  }
  return modules;
}

}  // namespace warpsweep
