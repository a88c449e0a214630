#include "registry/elf.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <cstring>

#include "system/files.hpp"

namespace warpsweep {
namespace {

#ifdef __aarch64__
constexpr std::pair<int, const char*> own_processor{EM_AARCH64, "64-bit Arm"};
#else
constexpr std::pair<int, const char*> own_processor{EM_X86_64, "x86-64"};
#endif

}  // namespace

void require_whole_library(const std::filesystem::path& file) {
  Elf64_Ehdr header{};
  open_to_read(file).read(reinterpret_cast<char*>(&header), sizeof header);
  const uint64_t size = file_size(file);
  if (size == 0) throw std::runtime_error("it is empty");
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) throw std::runtime_error("it is not a Linux shared library");
  // The table of sections comes last.
  const uint64_t whole_size =
      std::max<uint64_t>(sizeof header, header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize);
  if (size >= sizeof header && (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != own_processor.first))
    throw std::runtime_error(
        fmt::format("it was built for another kind of processor; rebuild it for {}", own_processor.second));
  if (size < whole_size)
    throw std::runtime_error(fmt::format("it is cut short, at {} bytes; copy or build it again", size));
}

}  // namespace warpsweep
