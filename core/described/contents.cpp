#include "described/contents.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <future>
#include <numbers>

#include "described/call/arguments.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// `write(index, element)` makes one element.
template <class Write>
Generator by_element(uint32_t bytes, Write write) {
  return [bytes, write](uint64_t first, uint64_t count, void* out) {
    for (uint64_t i = 0; i < count; ++i) write(first + i, static_cast<std::byte*>(out) + i * bytes);
  };
}

// One that the type can hold.
long double number_for(const CaseValues& values, const ElementType& type, const Text& text) {
  const bool is_special = is_infinity_or_nan(text.text);
  const Value value = is_special ? Value(std::stod(text.text)) : values.of(text);
  const auto* whole = std::get_if<int64_t>(&value);
  const long double number = whole != nullptr ? static_cast<long double>(*whole) : to_real(value, text.where, "it");
  uint64_t bits = 0;
  if (!store_number(type, number, &bits) || (!is_special && !std::isfinite(number_value(type, &bits))))
    text.where.fail(fmt::format("{} cannot hold {}", type.name, to_text(value)));
  return number;
}

double random_fraction(uint64_t seed, uint64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

// `draw(index)` gives an element's value.
template <class Draw>
Generator drawn_reals(const ElementType& type, Draw draw) {
  if (type.encoding != Encoding::f32)
    return by_element(type.bytes, [&type, draw](uint64_t index, void* out) { store_number(type, draw(index), out); });
  return by_element(type.bytes,
                    [draw](uint64_t index, void* out) { *static_cast<float*>(out) = static_cast<float>(draw(index)); });
}

Generator random_reals(const ElementType& type, double low, double high, uint64_t seed) {
  return drawn_reals(type, [=](uint64_t index) { return low + (high - low) * random_fraction(seed, index); });
}

// By Box and Muller's method, which unlike the standard library's gives any element without those before it.
Generator normal_reals(const ElementType& type, uint64_t seed) {
  return drawn_reals(type, [=](uint64_t index) {
    return std::sqrt(-2 * std::log(1 - random_fraction(seed, 2 * index))) *
           std::cos(2 * std::numbers::pi * random_fraction(seed, 2 * index + 1));
  });
}

// A `span` of 0 stands for every value.
Generator random_integers(const ElementType& type, int64_t low, uint64_t span, uint64_t seed) {
  return by_element(type.bytes, [=, bytes = type.bytes](uint64_t index, void* out) {
    const uint64_t bits = random_bits(seed, index);
    const uint64_t number = static_cast<uint64_t>(low) + (span == 0 ? bits : bits % span);
    std::memcpy(out, &number, bytes);
  });
}

Generator random_contents(const CaseValues& values, const BufferDescription& buffer, uint64_t seed,
                          const std::optional<OtherContents>& other) {
  const ElementType& type = values.type_of(buffer);
  if (buffer.is_normal && !type.is_real())
    buffer.where.fail(
        fmt::format("`random: normal` is for reals, and `{}` is {}; give it a range", buffer.name, type.name));
  if (buffer.has_default_contents() && other && other->is_for_reals == type.is_real()) {
    if (type.is_real()) return random_reals(type, other->low, other->high, seed);
    return random_integers(type, static_cast<int64_t>(other->low), static_cast<uint64_t>(other->high - other->low) + 1,
                           seed);
  }
  if (buffer.is_normal) return normal_reals(type, seed);
  if (buffer.random.empty() && type.is_real()) return random_reals(type, -1, 1, seed);
  if (buffer.random.empty()) return random_integers(type, 0, 0, seed);
  const long double low = number_for(values, type, buffer.random.front());
  const long double high = number_for(values, type, buffer.random.back());
  if (low > high || !std::isfinite(high - low))
    buffer.random.front().where.fail("`random` takes two finite numbers, the lower first");
  if (type.is_real()) return random_reals(type, static_cast<double>(low), static_cast<double>(high), seed);
  return random_integers(type, static_cast<int64_t>(low), static_cast<uint64_t>(high - low) + 1, seed);
}

Generator file_contents(const ElementType& type, const Text& file, const ArrayReader& read_array) {
  const std::shared_future<Array> loaded = std::async(std::launch::deferred, read_array, file.text);
  return [&type, file, loaded](uint64_t first, uint64_t count, void* out) {
    const ElementType& held = *loaded.get().type;
    const char* numbers = &loaded.get().bytes.at(first * held.bytes);
    if (&held == &type) return static_cast<void>(std::memcpy(out, numbers, count * type.bytes));
    for (uint64_t i = 0; i < count; ++i) {
      if (!store_number(type, number_value(held, numbers + i * held.bytes), static_cast<char*>(out) + i * type.bytes))
        file.where.fail(fmt::format("{} cannot hold the number at index {} of {}", type.name, first + i, file.text));
    }
  };
}

}  // namespace

std::string names_with_default_contents(const CaseValues& values, bool are_reals) {
  std::vector<std::string> names;
  for (const BufferDescription& buffer : values.described().description.buffers) {
    if (buffer.has_default_contents() && values.type_of(buffer).is_real() == are_reals)
      names.push_back("`" + buffer.name + "`");
  }
  return join(names, " and ");
}

std::string contents_text(const CaseValues& values, const OtherContents& contents) {
  const std::string names = names_with_default_contents(values, contents.is_for_reals);
  return contents.low == contents.high ? fmt::format("{} all {:g}", names, contents.low)
                                       : fmt::format("{} from {:g} to {:g}", names, contents.low, contents.high);
}

bool can_take_contents(const CaseValues& values, const OtherContents& contents) {
  return !values.described().has_answer_in_file() &&
         !names_with_default_contents(values, contents.is_for_reals).empty();
}

Generator first_contents(const CaseValues& values, const BufferDescription& buffer, uint64_t seed,
                         const std::optional<OtherContents>& other, const ArrayReader& read_array) {
  const ElementType& type = values.type_of(buffer);
  if (buffer.file) {
    // Converted, they would no longer be the inputs that the answer was worked out from.
    if (const std::string& held = values.file_at(*buffer.file).type; held != type.name) {
      buffer.file->where.fail(fmt::format("{} holds {}, but `{}` is {}; save it as that, or change the buffer's type",
                                          values.file_at(*buffer.file).name, held, buffer.name, type.name));
    }
    return file_contents(type, {values.file_at(*buffer.file).name, buffer.file->where}, read_array);
  }
  if (!buffer.fill) return random_contents(values, buffer, random_bits(seed, hash_of(buffer.name)), other);
  uint64_t bits = 0;
  store_number(type, number_for(values, type, *buffer.fill), &bits);
  return by_element(type.bytes, [bits, &type](uint64_t /*index*/, void* out) { std::memcpy(out, &bits, type.bytes); });
}

Generator expected_contents(const CaseValues& values, const BufferDescription& buffer, const Text& file,
                            const ArrayReader& read_array) {
  return file_contents(values.type_of(buffer), {values.file_at(file).name, file.where}, read_array);
}

}  // namespace warpsweep
