#include "capture/saving.hpp"

#include <fmt/format.h>

#include <mutex>

#include "data/array.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep::capture {
namespace {

namespace fs = std::filesystem;

// Returns the file, which awaits the buffer's bytes. `name` gets its extension.
NewFile start_file(const CapturedBuffer& buffer, const fs::path& folder, std::string& name) {
  const auto [extension, header] = start_of_file(buffer.type(), buffer.range.bytes() / buffer.type().bytes);
  NewFile file(folder / (name += extension));
  file.write(header);
  return file;
}

void save_first_contents(CapturedBuffer& buffer, const Replay& replay, const fs::path& folder, std::mutex& device) {
  NewFile file = start_file(buffer, folder, buffer.file = buffer.name);
  std::string bytes;
  for_each_part(buffer.range, 1, [&](const Range& part) {
    bytes.resize(part.bytes());
    {
      const std::scoped_lock lock(device);
      replay.device().read(bytes.data(), replay.first(part));
    }
    file.write(bytes);
  });
}

// What lies outside the buffer's own range belongs to a neighbour, which the spec's launch writes elsewhere.
std::string answer_in(const CapturedBuffer& buffer, const Replay& replay, const Range& part, std::string_view left) {
  constexpr auto poison = static_cast<char>(poison_word);
  const bool is_output = buffer.role == CapturedBuffer::Role::output;
  const Range kept = part.within(is_output ? buffer.written : buffer.own);
  std::string answer = kept == part ? ""
                       : is_output  ? std::string(part.bytes(), poison)
                                    : replay.read(replay.first(part));
  if (!kept.empty())
    answer.replace(kept.begin - part.begin, kept.bytes(), left.substr(kept.begin - part.begin, kept.bytes()));
  if (!buffer.scattered) return answer;
  const std::string probe = replay.read({buffer.scattered.get() + (part.begin - buffer.range.begin), part.bytes()});
  for (size_t i = 0; i < answer.size(); ++i) answer[i] = probe[i] == poison ? poison : answer[i];
  return answer;
}

// Returns how the program's result differs from the replay's.
Spread save_answer(CapturedBuffer& buffer, const Replay& replay, PausedProgram& program, const fs::path& folder) {
  NewFile file = start_file(buffer, folder, buffer.answer_file = buffer.name + ".after");
  Spread spread(buffer.members);
  for_each_part(buffer.range, buffer.members.bytes(), [&](const Range& part) {
    const std::string answer = answer_in(buffer, replay, part, program.read(part));
    spread.add(answer, answer_in(buffer, replay, part, replay.read(replay.answer(part))));
    buffer.has_nan = buffer.has_nan || buffer.members.has_nan_in(answer);
    file.write(answer);
  });
  return spread;
}

// A result such as a clock's reading has no right answer, but the launch's other results may.
void leave_unjudged(CapturedBuffer& buffer, const std::vector<CapturedBuffer>& all, const fs::path& folder) {
  const auto is_other_result = [&](const CapturedBuffer& one) { return &one != &buffer && one.is_result(); };
  if (!buffer.symbol.empty() || std::ranges::none_of(all, is_other_result) ||
      std::ranges::any_of(all, &CapturedBuffer::has_pointers))
    throw Refusal(
        fmt::format("`{}` differs from launch to launch by more than its order or rounding, so no answer can be kept",
                    buffer.name));
  buffer.role = CapturedBuffer::Role::scratch;
  remove(folder / std::exchange(buffer.answer_file, ""));
}

}  // namespace

void save_data(std::vector<CapturedBuffer>& buffers, const Replay& replay, PausedProgram& program,
               const fs::path& folder) {
  std::mutex device;
  parallel_for(buffers.size(), usable_cores(), [&](unsigned /*thread*/, uint64_t i) {
    if (buffers[i].role != CapturedBuffer::Role::output) save_first_contents(buffers[i], replay, folder, device);
  });
  program.launch();
  for (CapturedBuffer& buffer : buffers) {
    if (!buffer.is_result()) continue;
    const Spread spread = save_answer(buffer, replay, program, folder);
    if (spread.kind() == Spread::Kind::chaos && (!buffer.noise || buffer.noise->kind() != Spread::Kind::chaos))
      throw Refusal(fmt::format("a replay does not leave in `{}` what the program's launch left; {}", buffer.name,
                                likely_causes(replay.paused())));
    if (buffer.noise && spread.is_worse_than(*buffer.noise)) buffer.noise = spread;
    const Spread::Kind kind = buffer.noise.value_or(spread).kind();
    buffer.is_unordered = kind == Spread::Kind::order;
    if (kind == Spread::Kind::chaos) leave_unjudged(buffer, buffers, folder);
  }
}

std::string likely_causes(const PausedLaunch& paused) {
  using enum ProgramAllocation::Place;
  const auto has = [&](ProgramAllocation::Place place) {
    return std::ranges::count(paused.allocations, place, &ProgramAllocation::place) > 0;
  };
  std::string causes = "the launch may use ";
  if (paused.has_textures) causes += "one of the program's textures or surfaces, ";
  if (has(other_gpu)) causes += "another GPU's memory, ";
  return causes +
         "the host's memory, or a pointer to a function or to what a kernel has allocated, and a capture takes none of "
         "those";
}

}  // namespace warpsweep::capture
