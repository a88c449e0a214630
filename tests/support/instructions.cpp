#include "support/instructions.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "model/text.hpp"

namespace warpsweep::test {
namespace {

std::vector<std::string> expanded(const std::string& pattern) {
  std::vector<std::string> done;
  for (std::vector<std::string> pending{pattern}; !pending.empty();) {
    const std::string text = pending.back();
    pending.pop_back();
    const size_t open = text.find('{');
    if (open == std::string::npos) done.push_back(text);
    const size_t close = text.find('}');
    for (size_t start = open; start < close;) {
      const size_t end = text.find_first_of(",}", start + 1);
      pending.push_back(text.substr(0, open) + text.substr(start + 1, end - start - 1) + text.substr(close + 1));
      start = end;
    }
  }
  return done;
}

TriedInstruction instruction_from(const std::string& opcode, const std::vector<std::string>& words) {
  std::vector<ptx::Type> named;
  for (const std::string& modifier : split(opcode, ".")) {
    if (const std::optional<ptx::Type> type = ptx::find_type(modifier)) named.push_back(*type);
  }
  const auto type_of = [&](const std::string& word) {
    return word == "first" ? named.front() : word == "last" ? named.back() : ptx::type_named(word);
  };
  TriedInstruction instruction{opcode, type_of(words.at(1))};
  const auto within = std::ranges::find(words, "within");
  std::transform(words.begin() + 2, within, std::back_inserter(instruction.operands), type_of);
  if (within != words.end()) instruction.allowed_error = {std::stod(within[2]), std::stod(within[1])};
  return instruction;
}

std::string register_type(const ptx::Type& type) {
  return type.bits == 1 ? "pred" : fmt::format("b{}", std::max(16U, type.bits));
}

std::string kernel_for(const TriedInstruction& instruction, const std::string& name) {
  std::string body = fmt::format(".reg .{} result;\n", register_type(instruction.result));
  std::string operands = "result";
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const std::string type = register_type(instruction.operands[i]);
    body += fmt::format(".reg .{} x{};\n", type, i);
    body += type == "pred" ? fmt::format("ld.u32 word, [from+{}];\nsetp.ne.u32 x{}, word, 0;\n", 8 * i, i)
                           : fmt::format("ld.{} x{}, [from+{}];\n", type, i, 8 * i);
    operands += fmt::format(", x{}", i);
  }
  body += fmt::format("{} {};\n", instruction.opcode, operands);
  body += instruction.result.bits == 1 ? "selp.u32 word, 1, 0, result;\nst.u32 [to], word;\n"
                                       : fmt::format("st.{} [to], result;\n", register_type(instruction.result));
  return fmt::format(R"(.visible .entry {}(.param .u64 values, .param .u64 results) {{
.reg .b32 word, thread;
.reg .b64 from, to;
ld.param.u64 from, [values];
ld.param.u64 to, [results];
mov.u32 word, %ctaid.x;
mov.u32 thread, %tid.x;
mad.lo.u32 thread, word, 32, thread;
mad.wide.u32 from, thread, 32, from;
mad.wide.u32 to, thread, 8, to;
{}}}
)",
                     name, body);
}

uint64_t mask_of(unsigned bits) { return UINT64_MAX >> (64 - bits); }

unsigned fraction_bits_of(const ptx::Type& type) {
  static const std::map<std::string_view, unsigned> all{{"e4m3", 3}, {"e5m2", 2},  {"f16", 10}, {"bf16", 7},
                                                        {"f32", 23}, {"tf32", 23}, {"f64", 52}};
  return all.at(type.element_name());
}

// Of one element.
std::vector<uint64_t> edges_of(const ptx::Type& type) {
  const uint64_t all = mask_of(type.element_bits());
  const uint64_t sign = all / 2 + 1;
  if (!type.is_real()) return {0, 1, 2, 7, 16, 31, 32, 33, 64, 255, sign - 1, sign, sign + 1, all - 1, all};
  const uint64_t least_normal = uint64_t{1} << fraction_bits_of(type);
  const uint64_t one = sign / 2 - least_normal;
  const uint64_t infinity = sign - least_normal;
  std::vector<uint64_t> edges;
  for (const uint64_t size :
       {uint64_t{0}, uint64_t{1}, least_normal - 1, least_normal, one - least_normal, one - 1, one, one + 1,
        one + least_normal / 2, sign / 2 + least_normal / 4, infinity - 1, infinity, sign - 1})
    edges.insert(edges.end(), {size, size | sign});
  return edges;
}

// Most reals are near enough to 1 to be integers, or to be added to one another. Some end in zeros, to make ties.
uint64_t random_element(const ptx::Type& type, std::mt19937_64& random) {
  uint64_t bits = random();
  if (!type.is_real()) return random() % 2 == 0 ? bits : bits >> random() % 64;
  const unsigned fraction_bits = fraction_bits_of(type);
  if (random() % 2 == 0) bits &= ~uint64_t{0} << random() % fraction_bits;
  if (random() % 4 == 0) return bits;
  const uint64_t exponents = mask_of(type.element_bits() - 1 - fraction_bits);
  const uint64_t exponent = (exponents / 2 - 28 + random() % 94) & exponents;
  return (bits & ~(exponents << fraction_bits)) | exponent << fraction_bits;
}

double value_of(const ptx::Type& type, uint64_t bits) {
  const std::string_view name = type.element_name() == "tf32" ? "f32" : type.element_name();
  const ElementType* known = find_element_type(name);
  return known != nullptr ? real_value(*known, &bits) : static_cast<double>(bits);
}

uint64_t with_one_kind_of_nan(const ptx::Type& type, uint64_t bits) {
  const uint64_t mask = mask_of(type.element_bits());
  for (unsigned shift = 0; type.is_real() && shift < type.bits; shift += type.element_bits()) {
    if (std::isnan(value_of(type, bits >> shift & mask))) bits |= mask << shift;
  }
  return bits;
}

}  // namespace

std::vector<TriedInstruction> read_instructions(const std::string& text) {
  std::vector<TriedInstruction> all;
  for (const std::string& line : split(text, "\n")) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> words = split(line, " ");
    for (const std::string& opcode : expanded(words.at(0))) all.push_back(instruction_from(opcode, words));
  }
  return all;
}

std::string kernel_name(size_t index) { return fmt::format("instruction{}", index); }

std::string ptx_for(const std::vector<TriedInstruction>& instructions) {
  std::string text = ".version 8.4\n.target sm_90\n.address_size 64\n";
  for (size_t i = 0; i < instructions.size(); ++i) text += kernel_for(instructions[i], kernel_name(i));
  return text;
}

std::vector<OperandValues> values_for(const TriedInstruction& instruction) {
  constexpr size_t count = 2048;
  std::mt19937_64 random(1);
  std::vector<OperandValues> values(count);
  size_t period = 1;
  for (size_t operand = 0; operand < instruction.operands.size(); ++operand) {
    const ptx::Type& type = instruction.operands[operand];
    const std::vector<uint64_t> edges = edges_of(type);
    for (size_t i = 0; i < count; ++i) {
      const size_t edge = (operand < 2 ? i / period : random()) % edges.size();
      const uint64_t low = (i < count / 2 ? edges[edge] : random_element(type, random)) & mask_of(type.element_bits());
      const uint64_t high = type.elements > 1 ? random_element(type, random) << type.element_bits() : 0;
      values[i][operand] = (high | low) & mask_of(type.bits);
    }
    period *= edges.size();
  }
  return values;
}

std::vector<uint64_t> run_instruction(Device& device, LoadedKernel& kernel, const TriedInstruction& instruction,
                                      const std::vector<OperandValues>& values) {
  const uint64_t warps = (values.size() + 31) / 32;
  std::vector<OperandValues> padded = values;
  padded.resize(32 * warps);
  const uint64_t value_bytes = padded.size() * sizeof(OperandValues);
  const uint64_t bytes = value_bytes + padded.size() * sizeof(uint64_t);
  const Allocation memory = device.allocate(MemoryKind::device, bytes);
  const Region all{memory.get(), bytes};
  if (Tracer* tracer = device.tracer()) tracer->expose(all, "the values", 1, BufferUse::writable);
  device.generate(all.part(0, value_bytes), 1,
                  generator_of({reinterpret_cast<const char*>(padded.data()), value_bytes}, 1));
  const auto start = reinterpret_cast<uintptr_t>(all.data);
  device.run([&] {
    kernel.queue(
        {.grid = {warps}, .block = {32}, .arguments = {word_argument(start), word_argument(start + value_bytes)}},
        device.main_stream());
  });
  std::vector<uint64_t> results(values.size());
  device.read(results.data(), all.part(value_bytes, results.size() * sizeof(uint64_t)));
  for (uint64_t& result : results) result &= mask_of(instruction.result.bits);
  return results;
}

bool is_same_result(const TriedInstruction& instruction, uint64_t a, uint64_t b) {
  const ptx::Type& type = instruction.result;
  if (!type.is_real()) return a == b;
  for (unsigned shift = 0; shift < type.bits; shift += type.element_bits()) {
    const auto element = [&](uint64_t bits) { return bits >> shift & mask_of(type.element_bits()); };
    const double x = value_of(type, element(a));
    const double y = value_of(type, element(b));
    const std::optional<Tolerance>& error = instruction.allowed_error;
    const bool is_near =
        error && std::isfinite(y) && std::abs(x - y) <= error->absolute + error->relative * std::abs(y);
    if (element(a) != element(b) && !(std::isnan(x) && std::isnan(y)) && !is_near) return false;
  }
  return true;
}

std::string results_line(const TriedInstruction& instruction, const std::vector<uint64_t>& results) {
  constexpr size_t kept_step = 5;  // It shares no factor with the number of edge values, so each of them is kept.
  std::string text;
  for (size_t i = 0; i < results.size(); i += instruction.allowed_error ? kept_step : 1)
    text += fmt::format(" {:x}", with_one_kind_of_nan(instruction.result, results[i]));
  return instruction.opcode + (instruction.allowed_error ? text : " " + to_hex(hash_of(text)));
}

bool are_same_results(const TriedInstruction& instruction, const std::string& line, const std::string& measured_line) {
  if (!instruction.allowed_error) return line == measured_line;
  const std::vector<std::string> words = split(line, " ");
  const std::vector<std::string> measured = split(measured_line, " ");
  const auto are_same = [&](const std::string& a, const std::string& b) {
    return is_same_result(instruction, std::stoull(a, nullptr, 16), std::stoull(b, nullptr, 16));
  };
  return words.at(0) == measured.at(0) &&
         std::equal(words.begin() + 1, words.end(), measured.begin() + 1, measured.end(), are_same);
}

}  // namespace warpsweep::test
