#include "described/code/cpu_code.hpp"

#include <fmt/format.h>

#include <atomic>

#include "described/code/library_code.hpp"
#include "described/code/loaded_code.hpp"
#include "described/slow_code.hpp"
#include "model/statistics.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr uint64_t checked_margin = 64 << 10;

using Written = std::vector<const CpuBuffer*>;

// The share of the words that the code has changed so far, going by a sample. The reads race with the code, to no harm.
class ChangedShare {
 public:
  explicit ChangedShare(const Written& buffers) {
    constexpr uint64_t samples = 256;
    for (const CpuBuffer* buffer : buffers) {
      const uint64_t words = buffer->size / sizeof(uint64_t);
      for (uint64_t i = 0; i < samples && words >= samples; ++i) {
        const volatile uint64_t* word = reinterpret_cast<const uint64_t*>(buffer->data) + i * words / samples;
        sample_.emplace_back(word, *word);
      }
    }
  }

  // ", with about 40% written". Empty while there is nothing to tell.
  [[nodiscard]] std::string text() const {
    const auto changed =
        static_cast<size_t>(std::ranges::count_if(sample_, [](const auto& one) { return *one.first != one.second; }));
    return changed == 0 || changed == sample_.size()
               ? ""
               : fmt::format(", with about {}% written", 100 * changed / sample_.size());
  }

 private:
  std::vector<std::pair<const volatile uint64_t*, uint64_t>> sample_;
};

// Unlike `hash_of`, this uses every core, and may differ between builds of the program.
uint64_t quick_hash_of(std::string_view bytes) {
  std::atomic<uint64_t> sum = 0;
  for_each_piece(bytes.size(), 1, usable_cores(), [&](unsigned /*thread*/, uint64_t first, uint64_t count) {
    sum += random_bits(std::hash<std::string_view>{}(bytes.substr(first, count)), first);
  });
  return sum;
}

// The result depends on the code, on its numbers and on what the buffers start with, but not on where the buffers lie.
uint64_t key_of_result(const std::string& library, const CaseValues& values, const SpecCode& code, uint64_t seed,
                       const std::vector<CpuBuffer>& buffers) {
  uint64_t key = random_bits(seed, std::hash<std::string>{}(library));
  for (const uint64_t word : words_for(values, code, {.address_of = [](const BufferDescription&) { return nullptr; }}))
    key = random_bits(key, word);
  for (const CpuBuffer& buffer : buffers) key = random_bits(key, quick_hash_of(buffer.bytes()));
  return key;
}

void call_on_cpu(const std::string& library, const CaseValues& values, const SpecCode& code, const ws_device& device,
                 uint64_t seed, const std::vector<CpuBuffer>& buffers) {
  const auto address_of = [&](const BufferDescription& buffer) -> void* {
    return std::ranges::find(buffers, &buffer, &CpuBuffer::description)->data;
  };
  const LoadedCode loaded(library, device);
  std::srand(static_cast<unsigned>(seed));  // Much code that makes inputs calls rand().
  loaded.prepare(nullptr, words_for(values, code, {.address_of = address_of, .seed = seed}));
  loaded.run(true);
  loaded.release();
  for (const CpuBuffer& buffer : buffers) {
    for (const auto& [margin, side] :
         {std::pair{buffer.data - checked_margin, "before the start"}, {buffer.data + buffer.size, "past the end"}}) {
      if (std::all_of(margin, margin + checked_margin, [](std::byte one) { return one == std::byte{}; })) continue;
      code.statements.where.fail(fmt::format("`{}` writes {} of `{}`, which has {} elements", code.key, side,
                                             buffer.description->name, buffer.size / buffer.element_bytes));
    }
  }
}

}  // namespace

CpuBuffer cpu_buffer_for(const CaseValues& values, const BufferDescription& buffer) {
  const uint64_t element_bytes = values.type_of(buffer).bytes;
  uint64_t size = 0;
  if (__builtin_mul_overflow(values.size_of(buffer), element_bytes, &size))
    skip_for_memory(MemoryKind::pageable, UINT64_MAX);
  // Pages that are never touched cost nothing.
  const uint64_t margin = (std::min<uint64_t>(size, 1 << 30) / checked_margin + 1) * checked_margin;
  Allocation memory = allocate_in_large_pages(size + 2 * margin);
  std::byte* const data = memory.get() + margin;
  return {&buffer, std::move(memory), data, size, element_bytes};
}

std::string label_of_cpu_code(const CaseValues& values, const SpecCode& code) {
  return fmt::format("{} of {}", code.key == "setup" ? "the `setup`" : "the reference `" + values.which().variant + "`",
                     problem_label(*values.which().problem));
}

void run_on_cpu(const DescribedProvider& provider, const CaseValues& values, const SpecCode& code,
                const ws_device& device, uint64_t seed, const std::vector<CpuBuffer>& buffers) {
  constexpr double quick_seconds = 0.02, cached_bytes_per_second = 1e9;
  const bool is_setup = code.key == "setup";
  const std::string library = provider.code_from(library_recipe(values, code, provider.cpu_architecture)).cubin;
  Written written;
  for (const CpuBuffer& buffer : buffers) {
    if (is_setup || buffer.description->is_result()) written.push_back(&buffer);
  }
  const std::jthread progress = show_progress(label_of_cpu_code(values, code), provider.still_working,
                                              [share = ChangedShare(written)] { return share.text(); });
  const CachedResult cached(key_of_result(library, values, code, seed, buffers));
  if (const std::optional<std::string> found = cached.find()) {
    size_t offset = 0;
    for (const CpuBuffer* buffer : written)
      offset += found->copy(reinterpret_cast<char*>(buffer->data), buffer->size, offset);
    return;
  }
  const Stopwatch running;
  call_on_cpu(library, values, code, device, seed, buffers);
  uint64_t bytes = 0;
  for (const CpuBuffer* buffer : written) bytes += buffer->size;
  // A `setup` may seed itself from the clock, and every case must still get the same inputs.
  if (!is_setup && running.seconds() <= quick_seconds + static_cast<double>(bytes) / cached_bytes_per_second) return;
  std::string result;
  for (const CpuBuffer* buffer : written) result += buffer->bytes();
  cached.store(result);
}

}  // namespace warpsweep
