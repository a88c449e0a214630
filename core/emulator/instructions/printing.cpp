#include "emulator/instructions/printing.hpp"

#include <fmt/printf.h>

#include "emulator/instructions/accesses.hpp"
#include "model/multiples.hpp"
#include "model/regex.hpp"

namespace warpsweep::emulator {
namespace {

// Reads what one thread has passed to a call.
class CallReader {
 public:
  CallReader(Warp& warp, unsigned lane, const MemoryAccess& access) : warp_(&warp), lane_(lane), access_(&access) {}

  [[nodiscard]] std::byte* place_of(const Routine::FrameVariable& variable) const {
    return warp_->stacks[lane_].find(warp_->registers.get(variable.address, lane_), variable.bytes);
  }
  [[nodiscard]] uint64_t argument(const Routine::FrameVariable& variable) const {
    return read_bytes(place_of(variable), std::min<uint64_t>(variable.bytes, 8));
  }
  [[nodiscard]] uint64_t number_at(uint64_t address, uint64_t bytes) const {
    return read_bytes(locate_one(*warp_, *access_, lane_, address, bytes), bytes);
  }
  [[nodiscard]] std::string text_at(uint64_t address) const {
    if (address == 0) return "(null)";
    std::string text;
    while (const uint64_t letter = number_at(address + text.size(), 1)) text += static_cast<char>(letter);
    return text;
  }

 private:
  Warp* warp_;
  unsigned lane_;
  const MemoryAccess* access_;
};

// The values are packed from address `values`, each aligned to its size. Returns the text, and how many were used.
std::pair<std::string, uint32_t> formatted(const CallReader& reader, const std::string& format, uint64_t values) {
  static const Regex conversion(R"(%([-+ #0]{0,5}\d{0,4}(?:\.\d{0,4})?)(hh?|ll?|z|)([diouxXcpseEfFgGaA%]))");
  uint32_t used = 0;
  const auto next = [&](uint64_t bytes) {
    ++used;
    values = rounded_up(values, bytes) + bytes;
    return reader.number_at(values - bytes, bytes);
  };
  const auto converted = [&](const std::smatch& found) -> std::string {
    const char kind = found.str(3).front();
    const std::string plain = "%" + found.str(1) + kind;
    const bool is_long = found.length(2) > 0 && !found.str(2).starts_with('h');
    if (kind == '%') return "%";
    if (kind == 's') return fmt::sprintf(plain, reader.text_at(next(8)));
    if (kind == 'p') return fmt::format("{:#x}", next(8));
    if (std::string_view("eEfFgGaA").find(kind) != std::string::npos)
      return fmt::sprintf(plain, from_word<double>(next(8)));
    return is_long ? fmt::sprintf("%" + found.str(1) + "ll" + kind, next(8))
                   : fmt::sprintf(found.str(), static_cast<uint32_t>(next(4)));
  };
  std::string text;
  auto copied = format.begin();
  for (std::sregex_iterator found(format.begin(), format.end(), conversion), end; found != end; ++found) {
    text += found->prefix().str() + converted(*found);
    copied = (*found)[0].second;
  }
  return {text.append(copied, format.end()), used};
}

MemoryAccess access_for_text(Decoder& decoder) { return decoder.access({}, AccessKind::load, 1); }

}  // namespace

void emit_printf(Decoder& decoder, const CallStack::Call& call) {
  if (call.arguments.size() != 2) decoder.fail("gives vprintf other than two arguments");
  decoder.emit([call, access = access_for_text(decoder)](Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      const CallReader reader(warp, lane, access);
      const auto [text, used] =
          formatted(reader, reader.text_at(reader.argument(call.arguments[0])), reader.argument(call.arguments[1]));
      std::fwrite(text.data(), 1, text.size(), stdout);
      for (const Routine::FrameVariable& result : call.results)
        std::memcpy(reader.place_of(result), &used, std::min<uint64_t>(result.bytes, sizeof used));
    });
    std::fflush(stdout);
  });
}

void emit_failed_assertion(Decoder& decoder, const CallStack::Call& call) {
  if (call.arguments.empty()) decoder.fail("gives __assertfail no message");
  decoder.emit([call, access = access_for_text(decoder)](Warp& warp, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    const CallReader reader(warp, lane, access);
    throw Finding{fmt::format("the assertion `{}` failed, in {}", reader.text_at(reader.argument(call.arguments[0])),
                              warp.cluster.order.name_of(warp.thread_of(lane), warp.cluster.number)),
                  call.pc,
                  {},
                  Status::failed};
  });
}

}  // namespace warpsweep::emulator
