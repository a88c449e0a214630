#include "ptx/disturb.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/multiples.hpp"
#include "model/text.hpp"
#include "ptx/variables.hpp"

namespace warpsweep::ptx {
namespace {

using Declaration = Declarations::Declaration;

// Leaves 32 random bits in ws_a. A warp's lanes read one clock, so they all get the same bits and stay together.
constexpr std::string_view random_bits_code =
    "mov.u32 ws_a, %clock; mov.u32 ws_b, %warpid; mad.lo.u32 ws_a, ws_b, 0x9E3779B1, ws_a; "
    "mul.lo.u32 ws_a, ws_a, 0x85EBCA6B;";

// One time in 2^rarity, a warp sleeps for up to 4 µs, which is several trips to device memory. With `may_be_long`, one
// such sleep in 64 is 64 times as long, so that later blocks can start and end meanwhile.
std::string delay_code(unsigned rarity, bool may_be_long = false) {
  constexpr std::string_view lengthening =
      "bfe.u32 ws_b, ws_a, 6, 6; setp.eq.u32 ws_long, ws_b, 0; @ws_long shl.b32 ws_time, ws_time, 6;";
  return fmt::format(
      "{{ .reg .b32 ws_a, ws_b, ws_time; .reg .pred ws_p, ws_long; {} shr.u32 ws_b, ws_a, {}; "
      "setp.eq.u32 ws_p, ws_b, 0; bfe.u32 ws_time, ws_a, 12, 12; {} @ws_p nanosleep.u32 ws_time; }}\n",
      random_bits_code, 32 - rarity, may_be_long ? lengthening : "");
}
constexpr unsigned often = 1, now_and_then = 3, seldom = 5;

// Each warp fills its share of the array with one of three bytes. As reals they make NaN, a very large number and a
// very negative one, since a maximum or a minimum drops two of those.
std::string poison_code(const Variable& array) {
  return fmt::format(
      R"({{ .reg .b32 ws_a, ws_b, ws_byte, ws_at, ws_end, ws_step; .reg .pred ws_p;
{} shr.u32 ws_a, ws_a, 30; prmt.b32 ws_byte, 0xFB7BFFFF, 0, ws_a;
mov.u32 ws_at, %tid.z; mov.u32 ws_a, %ntid.y; mov.u32 ws_b, %tid.y; mad.lo.u32 ws_at, ws_at, ws_a, ws_b;
mov.u32 ws_step, %ntid.x; mov.u32 ws_b, %tid.x; mad.lo.u32 ws_at, ws_at, ws_step, ws_b;
mov.u32 ws_b, %ntid.z; mul.lo.u32 ws_step, ws_step, ws_a; mul.lo.u32 ws_step, ws_step, ws_b;
mov.u32 ws_a, {}; mov.u32 ws_end, {}; add.u32 ws_at, ws_at, ws_a; add.u32 ws_end, ws_end, ws_a;
ws_again: .pragma "nounroll"; setp.lt.u32 ws_p, ws_at, ws_end; @ws_p st.volatile.shared.u8 [ws_at], ws_byte;
add.u32 ws_at, ws_at, ws_step; @ws_p bra ws_again; }}
)",
      random_bits_code, array.name, array.is_extern ? "%dynamic_smem_size" : std::to_string(array.bytes));
}

// What an instruction does that another warp could notice.
enum class Effect : uint8_t { none, shared_read, shared_write, global_read, global_write, copy, wait };

Effect effect_of(std::string_view opcode) {
  const std::vector<std::string> parts = split(opcode, ".:");
  if (parts.empty()) return Effect::none;
  const std::string& name = parts.front();
  const auto has = [&](const char* modifier) { return contains(parts, modifier); };
  const bool is_barrier = (name == "bar" || name == "barrier") && !has("warp") && !has("arrive");
  if (is_barrier || has("wait_group") || has("wait_all") || has("try_wait") || has("test_wait")) return Effect::wait;
  if (name == "cp") return has("commit_group") ? Effect::none : Effect::copy;
  const bool reads = name == "ld" || name == "ldmatrix" || has("mma_async") || (name == "wmma" && has("load"));
  const bool writes =
      name == "st" || name == "stmatrix" || name == "atom" || name == "red" || (name == "wmma" && has("store"));
  if ((!reads && !writes) || has("param") || has("const") || has("local") || has("nc")) return Effect::none;
  if (has("global")) return reads ? Effect::global_read : Effect::global_write;
  return reads ? Effect::shared_read : Effect::shared_write;
}

// Copies one function, with the delays and, in a kernel, the poison.
class FunctionRewriter {
 public:
  // `kernel` is null for a function that is no kernel. `shared` has the module's arrays that the kernel uses.
  FunctionRewriter(std::string_view text, const LaunchedKernel* kernel, std::vector<Variable> shared,
                   unsigned architecture)
      : tokens_(text), kernel_(kernel), shared_(std::move(shared)), architecture_(architecture) {}

  std::string rewrite() && {
    copy_header();
    while (!tokens_.peek().empty()) copy_statement();
    return std::move(out_);
  }

 private:
  // The delays need registers, so a kernel with large blocks gets a limit under which it can still be launched.
  void copy_header() {
    constexpr uint64_t block_registers = 1 << 16, most_registers = 255, threads_granule = 128, registers_granule = 8;
    const std::string_view first = tokens_.peek();
    bool has_limit = false;
    while (!tokens_.peek().empty() && tokens_.peek() != "{") {
      const std::string_view token = tokens_.next();
      has_limit |= token == ".maxntid" || token == ".reqntid" || token == ".maxnreg";
    }
    out_.append(text_since(first, tokens_)).append("\n");
    if (kernel_ != nullptr && !has_limit && tokens_.peek() == "{") {
      const uint64_t threads = rounded_up(static_cast<uint64_t>(kernel_->block.volume()), threads_granule);
      const uint64_t registers = block_registers / threads / registers_granule * registers_granule;
      if (registers < most_registers) out_ += fmt::format(".maxnreg {}\n", registers);
    }
    if (tokens_.take("{")) out_ += "{\n";
  }

  void copy_statement() {
    const std::string_view first = tokens_.peek();
    if (first == ".loc") return tokens_.skip_line();
    if (first == ".callprototype") throw Unsupported("calls a function through a pointer");
    if (!has_started_ && !tokens_.is_at_directive()) start();
    if (!has_started_ && tokens_.take(".shared")) {
      std::ranges::move(read_variables(tokens_, Space::shared, false), std::back_inserter(shared_));
    } else if (tokens_.is_at_directive()) {
      tokens_.skip_past(";");
    } else if (!tokens_.take("{") && !tokens_.take("}")) {
      return copy_instruction_or_label();
    }
    out_.append(text_since(first, tokens_)).append("\n");
  }

  // An asynchronous copy may overtake a plain store of poison, unless a proxy fence stands between them.
  void start() {
    has_started_ = true;
    if (kernel_ == nullptr) return;
    for (const Variable& array : shared_) out_ += poison_code(array);
    if (!shared_.empty()) out_ += architecture_ >= 90 ? "fence.proxy.async;\nbar.sync 0;\n" : "bar.sync 0;\n";
    out_ += delay_code(often);
  }

  // A run of like accesses gets one delay, before the first. That opens the same windows, and compiles far quicker.
  void copy_instruction_or_label() {
    const std::string_view first = tokens_.peek();
    if (tokens_.take("@")) {
      tokens_.take("!");
      tokens_.next();
    }
    const std::string_view opcode = tokens_.next();
    const bool is_label = tokens_.take(":");
    if (!is_label) tokens_.skip_past(";");
    const Effect effect = is_label ? Effect::none : effect_of(opcode);
    if (effect != Effect::none && effect != Effect::wait && effect != last_effect_)
      out_ += delay_code(effect == Effect::global_read ? seldom : now_and_then, effect == Effect::global_write);
    out_.append(text_since(first, tokens_)).append("\n");
    if (effect == Effect::wait) out_ += delay_code(often);
    if (is_label || effect != Effect::none) last_effect_ = effect;
  }

  Tokens tokens_;
  const LaunchedKernel* kernel_;
  std::vector<Variable> shared_;
  unsigned architecture_;
  std::string out_;
  bool has_started_ = false;  // The declarations at the body's top are over.
  Effect last_effect_ = Effect::none;
};

std::vector<Variable> shared_arrays_of(const Declarations& module, const std::string& kernel) {
  std::vector<Variable> arrays;
  for (const Declaration* needed : module.needed_by({kernel}))
    std::ranges::copy_if(needed->variables, std::back_inserter(arrays),
                         [](const Variable& one) { return one.space == Space::shared; });
  return arrays;
}

}  // namespace

std::string disturbed_module(const Declarations& module, const std::vector<LaunchedKernel>& kernels) {
  std::string text = module.preamble();
  for (const Declaration* declaration : module.needed_by(names_of(kernels))) {
    if (declaration->kind == Declaration::Kind::variable) {
      if (module.names_another(*declaration)) throw Unsupported("keeps an address in a __device__ variable");
      text.append(declaration->text).append("\n");
      continue;
    }
    const std::string& name = declaration->names.front();
    const LaunchedKernel* kernel = nullptr;  // With its largest block.
    for (const LaunchedKernel& one : kernels) {
      if (one.name == name && (kernel == nullptr || one.block.volume() > kernel->block.volume())) kernel = &one;
    }
    if (kernel == nullptr && declaration->kind == Declaration::Kind::kernel)
      throw Unsupported("launches a kernel from the device");
    text += FunctionRewriter(declaration->text, kernel,
                             kernel != nullptr ? shared_arrays_of(module, name) : std::vector<Variable>{},
                             module.architecture())
                .rewrite();
  }
  return text;
}

}  // namespace warpsweep::ptx
