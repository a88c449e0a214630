#include "described/host_check.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "build/scan.hpp"
#include "described/operator_slips.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

// A buffer is a checked pointer that is also a range, so `x[i]`, `x.size`, `for (auto v : x)` and `std::sort(x, x + n)`
// all compile. Every name but `i` is static, so the lambda captures something only if the condition is about element
// `i`.
constexpr std::string_view check_template = R"(
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <set>
#include <vector>
namespace ws_checked {{
using std::abs, std::isfinite, std::isinf, std::isnan;
template <class A, class B> auto min(A a, B b) -> decltype(a + b) {{ return b < a ? b : a; }}
template <class A, class B> auto max(A a, B b) -> decltype(a + b) {{ return a < b ? b : a; }}
struct ws_fault {{ long long number, index; }};
template <class T> struct ws_buffer {{
  using value_type = std::remove_const_t<T>; using difference_type = long long; using reference = T&; using pointer = T*;
  using iterator_category = std::random_access_iterator_tag;
  T* ws_data; long long size, ws_number, ws_at;
  T& operator[](long long index) const {{
    if (ws_at + index < 0 || ws_at + index >= size) throw ws_fault{{ws_number, ws_at + index}};
    return ws_data[ws_at + index];
  }}
  T& operator*() const {{ return (*this)[0]; }}
  ws_buffer& operator+=(long long step) {{ ws_at += step; return *this; }}
  ws_buffer& operator-=(long long step) {{ return *this += -step; }}
  ws_buffer& operator++() {{ return *this += 1; }}
  ws_buffer& operator--() {{ return *this -= 1; }}
  ws_buffer operator++(int) {{ return ++*this - 1; }}
  ws_buffer operator--(int) {{ return --*this + 1; }}
  ws_buffer operator+(long long step) const {{ return ws_buffer(*this) += step; }}
  ws_buffer operator-(long long step) const {{ return *this + -step; }}
  long long operator-(const ws_buffer& other) const {{ return ws_at - other.ws_at; }}
  auto operator<=>(const ws_buffer&) const = default;
  ws_buffer begin() const {{ return *this; }}
  ws_buffer end() const {{ return *this + (size - ws_at); }}
}};
template <class T> T ws_take(const uint64_t*& words) {{ T value; std::memcpy(&value, words++, sizeof value); return value; }}
{declarations}
extern "C" void ws_check(const uint64_t* ws_words, int64_t ws_count, int64_t* ws_found) try {{
{assignments}
  for (long long ws_index = 0; ws_index < ws_count || ws_index == 0; ++ws_index) {{
    const long long i = ws_index;
    const auto ws_holds = [=] {{ return static_cast<bool>(
{code}
    ); }};
    ws_found[0] = !std::is_empty_v<decltype(ws_holds)>;
    if (ws_found[0] && ws_count == 0) break;
    if (!ws_holds() && ws_found[1]++ == 0) ws_found[2] = i;
    if (!ws_found[0]) break;
  }}
}} catch (const ws_fault& fault) {{
  ws_found[3] = fault.number;
  ws_found[4] = fault.index;
}}
}}
)";

constexpr std::array<std::string_view, 2> shape_names{"grid", "block"};

// A buffer of the same name hides a shape.
std::vector<std::string> shapes_in(const Text& code, const std::vector<Mention>& mentions) {
  std::vector<std::string> shapes;
  for (const std::string_view name : shape_names) {
    if (contains(identifiers_in(code.text), name) && !contains(names_of(mentions), name)) shapes.emplace_back(name);
  }
  return shapes;
}

std::string read_for_host(Device& device, const Region& region, const ElementType& type) {
  std::string bytes = read_bytes(device, region);
  if (!type.is_narrow_real()) return bytes;
  std::string floats(region.size / type.bytes * sizeof(float), '\0');
  generate_on_host({reinterpret_cast<std::byte*>(floats.data()), floats.size()}, sizeof(float),
                   [&](uint64_t first, uint64_t count, void* out) {
                     for (uint64_t i = 0; i < count; ++i)
                       static_cast<float*>(out)[i] =
                           static_cast<float>(real_value(type, &bytes[(first + i) * type.bytes]));
                   });
  return floats;
}

// A library stays loaded, and serves each problem that has the same code.
void* function_in(const std::string& library) {
  static std::map<uint64_t, void*> loaded;
  void*& function = loaded[hash_of(library)];
  if (function != nullptr) return function;
  void* handle = dlopen(file_in_memory(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only a worker's main thread loads libraries.
  if (handle == nullptr) throw CaseEnded(Status::failed, fmt::format("a `check` cannot be loaded: {}", dlerror()));
  return function = dlsym(handle, "ws_check");
}

const Text& code_of_check(const BufferDescription& buffer) {
  if (!buffer.check) buffer.where.fail("this buffer has no `check`");
  return *buffer.check;
}

}  // namespace

Recipe check_recipe(const CaseValues& values, const BufferDescription& buffer) {
  const Text& code = code_of_check(buffer);
  refuse_operator_slips(values, code, false);
  const std::vector<Mention> mentions = mentions_in(values, code);
  if (!contains(names_of(mentions), buffer.name))
    code.where.fail(fmt::format("this `check` does not read `{}`, so it cannot find a fault there", buffer.name));
  std::string declarations;
  std::string assignments;
  for (size_t i = 0; i < mentions.size(); ++i) {
    const Mention& mention = mentions[i];
    if (mention.buffer == nullptr) {
      declarations += fmt::format("static {} {};\n", mention.cpp_type(), mention.name);
      assignments += fmt::format("  {} = ws_take<{}>(ws_words);\n", mention.name, mention.cpp_type());
      continue;
    }
    const ElementType& type = values.type_of(*mention.buffer);
    // An input's copy is kept from launch to launch, so the condition may not change it.
    const std::string held = fmt::format("{}{}", mention.buffer->role == BufferDescription::Role::input ? "const " : "",
                                         type.is_narrow_real() ? "float" : type.cpp_name);
    declarations += fmt::format("static ws_buffer<{}> {};\n", held, mention.name);
    assignments += fmt::format("  {} = {{ws_take<{}*>(ws_words), ws_take<long long>(ws_words), {}, 0}};\n",
                               mention.name, held, i + 1);
  }
  for (const std::string& shape : shapes_in(code, mentions)) {
    declarations += fmt::format("static struct {{ long long x, y, z; }} {};\n", shape);
    assignments += fmt::format("  {0} = {{{1}, {1}, {1}}};\n", shape, "ws_take<long long>(ws_words)");
  }
  return {.target = Target::host_library,
          .generated = fmt::format(check_template, fmt::arg("declarations", declarations),
                                   fmt::arg("assignments", assignments), fmt::arg("code", code.text))};
}

HostCheck::HostCheck(const CaseValues& values, const BufferDescription& buffer, const std::string& library)
    : buffer_(&buffer),
      count_(values.size_of(buffer)),
      mentions_(mentions_in(values, code_of_check(buffer))),
      function_(reinterpret_cast<Function>(function_in(library))) {
  for (const Mention& mention : mentions_) {
    if (mention.buffer != nullptr) copies_[mention.name] = {&values.type_of(*mention.buffer)};
  }
}

bool HostCheck::needs_case() const {
  const auto is_scratch = [](const Mention& mention) {
    return mention.buffer != nullptr && mention.buffer->role == BufferDescription::Role::scratch;
  };
  return std::ranges::any_of(mentions_, is_scratch) || !shapes_in(code_of_check(*buffer_), mentions_).empty();
}

void HostCheck::require_holds(Device& device, const std::map<std::string, Region>& regions,
                              const KernelLaunch& launch) {
  const Text& code = code_of_check(*buffer_);
  std::vector<uint64_t> words;
  for (const Mention& mention : mentions_) {
    if (mention.buffer == nullptr) {
      words.push_back(mention.bits());
      continue;
    }
    HostCopy& copy = copies_.at(mention.name);
    const Region& region = regions.at(mention.name);
    if (copy.bytes.empty() || mention.buffer->role != BufferDescription::Role::input)
      copy = {copy.type, read_for_host(device, region, *copy.type), region.size / copy.type->bytes};
    words.insert(words.end(), {reinterpret_cast<uintptr_t>(copy.bytes.data()), copy.count});
  }
  for (const std::string& name : shapes_in(code, mentions_)) {
    const Dim3& shape = name == "grid" ? launch.grid : launch.block;
    words.insert(words.end(), {shape.x, shape.y, shape.z});
  }
  std::array<int64_t, 5> found{};
  function_(words.data(), static_cast<int64_t>(count_), found.data());
  const auto [is_by_element, failures, first, faulty_mention, faulty_index] = found;
  // A wrong result may be the index, so a stray read does not prove the spec wrong.
  if (faulty_mention > 0) {
    const std::string& read = mentions_.at(static_cast<size_t>(faulty_mention - 1)).name;
    throw CaseEnded(Status::wrong,
                    fmt::format("the `check` of `{}` reads `{}` at index {}, and it has {}", buffer_->name, read,
                                faulty_index, counted(copies_.at(read).count, "element")));
  }
  if (failures == 0) return;
  const std::string where =
      is_by_element != 0 ? fmt::format(" for {} of {} elements, first at index {}", failures, count_, first) : "";
  throw CaseEnded(Status::wrong, fmt::format("the `check` of `{}` is false{}", buffer_->name, where));
}

}  // namespace warpsweep
