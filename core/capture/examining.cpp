#include "capture/examining.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "capture/answers.hpp"
#include "capture/protocol.hpp"
#include "capture/saving.hpp"
#include "capture/trimming.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep::capture {
namespace {

namespace fs = std::filesystem;

// From the child. A launch lies between `risking`, with its key, and `survived`.
constexpr char risking = 'b', survived = 'e', done = 'd', refused = 'n', no_room = 'm', file_error = 'f';

void refuse_foreign_memory(const PausedLaunch& paused, const Signature& signature) {
  for (const ArgumentWord& word : words_of_arguments(paused, signature)) {
    for (const auto& [range, place] : paused.allocations) {
      if (!word.is_certain || !range.holds(word.value) || place == ProgramAllocation::Place::device) continue;
      throw Refusal(
          fmt::format("argument {} points to {}", word.argument + 1,
                      place == ProgramAllocation::Place::host ? "the host's memory" : "another GPU's memory"));
    }
  }
}

std::vector<Extent> variables_to_take(const PausedLaunch& paused, PausedProgram& program, LoadedKernel& kernel,
                                      Device& device) {
  std::vector<Extent> taken;
  for (Extent variable : variables_of(paused, program)) {
    const std::optional<Region> loaded = kernel.variable(variable.variable->name);
    if (!loaded) continue;
    variable.is_as_loaded = true;
    for_each_part(variable.range, 1, [&](const Range& part) {
      const std::string bytes = read_bytes(device, loaded->part(part.begin - variable.range.begin, part.bytes()));
      variable.is_as_loaded = variable.is_as_loaded && bytes == program.read(part);
    });
    taken.push_back(variable);
  }
  return taken;
}

// If half the block does the same work in the same grid, the kernel loops over its work, and any block suits that grid.
bool has_fixed_grid(Replay& replay, const std::vector<CapturedBuffer>& buffers) {
  constexpr uint64_t two_warps = 64;
  const KernelLaunch& launch = replay.paused().launch;
  Dim3 block = launch.block;
  if (launch.cluster || launch.is_cooperative || !replay.paused().maps.empty() || block.volume() < 2) return true;
  if (block.volume() < two_warps) return false;
  (block.z > 1 ? block.z : block.y > 1 ? block.y : block.x) /= 2;
  // Half of a lone block may well cover a small problem.
  if (launch.grid.volume() == 1 && block.y == 1 && block.z == 1) block.x = two_warps / 2;
  // The answer may be there already, from an earlier launch.
  const auto output = std::ranges::find(buffers, CapturedBuffer::Role::output, &CapturedBuffer::role);
  const Range poisoned = output != buffers.end() ? output->written.within(output->own) : Range{};
  if (replay.launch({poisoned, poison_word}, block) != LaunchEnd::ran) return true;
  if (poisoned.empty() || !output->scattered) return has_answer_outside(replay, {}, Likeness::within_rounding);
  return replay
      .difference(poisoned, {output->scattered.get() + (poisoned.begin - output->range.begin), poisoned.bytes()})
      .empty();
}

std::vector<std::string> remarks_on(const std::vector<CapturedBuffer>& buffers) {
  std::vector<std::string> remarks;
  for (const CapturedBuffer& buffer : buffers) {
    if (buffer.is_unordered)
      remarks.push_back(
          fmt::format("the order of `{}` differs from launch to launch, so any order passes; if only some are right, "
                      "give it a `check`",
                      buffer.name));
    if (buffer.role == CapturedBuffer::Role::scratch)
      remarks.push_back(
          fmt::format("`{}` differs from launch to launch by more than its order or rounding, so it is not checked; "
                      "give it a `check`",
                      buffer.name));
  }
  return remarks;
}

// The likeliest reading, which copies least, comes first.
Examined examine_here(Device& device, const PausedLaunch& paused, const Signature& signature, PausedProgram& program,
                      const SpecSetting& setting, const fs::path& folder, const Risk& risk) {
  constexpr auto readings = std::to_array<Reading>({{512 << 20},
                                                    {uint64_t{4} << 30},
                                                    {},
                                                    {.ends = Ends::by_place},
                                                    {.ends = Ends::none},
                                                    {.follows_held_pointers = false}});
  bool has_run = false;
  for (const Reading& reading : readings) {
    const std::unique_ptr<LoadedKernel> kernel = device.load(paused.code, paused.symbol);
    const std::vector<Extent> variables = variables_to_take(paused, program, *kernel, device);
    const std::vector<ArgumentWord> words = words_of_arguments(paused, signature, reading.ends);
    Replay replay(device, paused, words, *kernel, find_reach(paused, signature, words, variables, program, reading),
                  program, risk);
    if (!learn_answers(replay)) continue;
    has_run = true;
    trim(replay);
    std::vector<CapturedBuffer> buffers = buffers_of(replay);
    if (std::ranges::none_of(buffers, &CapturedBuffer::is_result)) continue;
    const bool is_fixed = has_fixed_grid(replay, buffers);
    name_buffers(buffers, paused, words);
    save_data(buffers, replay, program, folder);
    write_file(folder / cubin_file, paused.code.cubin);
    return {remarks_on(buffers), spec_text(paused, signature, words, buffers, setting, {is_fixed, false}),
            spec_text(paused, signature, words, buffers, setting, {is_fixed, true})};
  }
  throw Refusal(
      has_run
          ? "it changes nothing in the GPU's memory, so there is no answer to hold a variant to; try another --launch"
          : "it traps or hangs when it is run apart from the program; " + likely_causes(paused));
}

// Which launches have ended a child, and which have not. After a few have, no new one is risked.
struct RiskHistory {
  std::set<std::string> fatal, harmless;

  [[nodiscard]] bool forbids(const std::string& key) const {
    constexpr size_t most_fatal = 12;
    return fatal.contains(key) || (fatal.size() >= most_fatal && !harmless.contains(key));
  }
};

// An error that lasts is a trap, after which the process cannot use the GPU.
LaunchEnd take_risk(Device& device, Channel& parent, const std::string& key, const Action& launch) {
  parent.send({risking, key});
  LaunchEnd end = LaunchEnd::ran;
  try {
    device.run(launch);
  } catch (const CaseEnded&) {
    end = device.tracer() != nullptr ? LaunchEnd::fatal : LaunchEnd::refused;
    try {
      device.run([] {});
    } catch (const CaseEnded&) {
      _exit(0);
    }
  }
  parent.send({survived, ""});
  return end;
}

Message outcome_of(const std::function<Examined()>& examination) {
  try {
    const Examined examined = examination();
    return message_of(done, {examined.remarks, examined.spec, examined.lenient_spec});
  } catch (const NoDevice& error) {
    return {no_room, error.what()};
  } catch (const FileError& error) {
    return {file_error, error.what()};
  } catch (const CaseEnded& ended) {
    return {ended.cause() == EndCause::out_of_memory ? no_room : refused, ended.what()};
  } catch (const std::exception& error) {
    return {refused, error.what()};
  }
}

// Returns the child's last word, or nothing if a launch has ended the child. The first launch may take long.
std::optional<Message> follow(Child& child, RiskHistory& history, double& longest_seconds) {
  constexpr double first_limit = 120, least_limit = 1.5, most_slowdown = 20;
  std::string key;
  for (Stopwatch launching;;) {
    stop_if_asked();
    const double limit = history.harmless.empty() ? first_limit : least_limit + most_slowdown * longest_seconds;
    const bool is_ready = child.channel().ready(std::chrono::milliseconds(50));
    if (!is_ready && (key.empty() || launching.seconds() < limit)) continue;
    std::optional<Message> message = is_ready ? child.channel().receive() : std::nullopt;
    if (!message && key.empty()) throw Refusal("the process that replays the launch " + child.stop().text);
    if (!message) break;
    if (message->tag != risking && message->tag != survived) return message;
    if (message->tag == survived && history.harmless.empty()) longest_seconds = launching.seconds();
    if (message->tag == survived) history.harmless.insert(key);
    key = message->body;
    launching = {};
  }
  history.fatal.insert(key);
  return {};
}

}  // namespace

Examined examine(const PausedLaunch& paused, const Signature& signature, PausedProgram& program,
                 const SpecSetting& setting, const fs::path& folder,
                 const std::function<std::unique_ptr<Device>()>& open_device) {
  refuse_foreign_memory(paused, signature);
  RiskHistory history;
  std::optional<Message> last;
  for (double launch_seconds = 0; !last;) {
    Child child([&](Channel& parent) {
      const Undo silenced = silence_output();
      std::signal(SIGXFSZ, SIG_IGN);
      std::unique_ptr<Device> device;
      parent.send(outcome_of([&] {
        device = open_device();
        return examine_here(*device, paused, signature, program, setting, folder,
                            [&](const std::string& key, const Action& launch) {
                              return history.forbids(key) ? LaunchEnd::fatal : take_risk(*device, parent, key, launch);
                            });
      }));
    });
    last = follow(child, history, launch_seconds);
  }
  if (last->tag == no_room) throw NoRoom(last->body);
  if (last->tag == file_error) throw FileError(last->body);
  if (last->tag != done) throw Refusal(last->body);
  auto [remarks, spec, lenient_spec] = value_in<std::tuple<std::vector<std::string>, std::string, std::string>>(*last);
  return {std::move(remarks), std::move(spec), std::move(lenient_spec)};
}

}  // namespace warpsweep::capture
