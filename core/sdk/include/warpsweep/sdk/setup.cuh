// What a benchmark makes its buffers, reference and byte count with.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "buffer.cuh"
#include "file.cuh"
#include "launch.cuh"
#include "layout.cuh"
#include "random.cuh"
#include "tolerance.cuh"

namespace ws {

enum Space : uint32_t { device = WS_DEVICE_MEMORY, pinned = WS_PINNED_MEMORY, pageable = WS_PAGEABLE_MEMORY };
enum Path : uint32_t {
  through_memory = WS_THROUGH_MEMORY,
  through_link = WS_THROUGH_LINK,
  through_link_both_ways = WS_THROUGH_LINK_BOTH_WAYS
};

// What one launch must do: the runner divides these by the time.
struct Work {
  size_t items = 0, bytes = 0, flops = 0;
  Path path = through_memory;
};

namespace detail {

template <class T, class Element>
ws_status fill(const void* source, uint64_t first, uint64_t count, void* out, ws_reason* reason) {
  return guarded(reason, [&] {
    const Element& element = *static_cast<const Element*>(source);
    if constexpr (std::is_same_v<Element, Values<T>>) {
      element.fill(first, count, static_cast<T*>(out));
    } else {
      for (uint64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = static_cast<T>(element(first + i));
    }
  });
}

template <class Source>
constexpr bool has_values = requires(Source source) {
  Values(std::move(source));
};

template <class Source>
auto values_of(Source source) {
  static_assert(has_values<Source>,
                "a buffer's values are s.random<T>(n), ws::Values<T>(n, function) or a std::vector");
  if constexpr (has_values<Source>) {
    return Values(std::move(source));
  } else {
    return Values<float>();
  }
}

template <class Reference, class T>
constexpr bool gives = requires(const Reference& reference, size_t i) {
  static_cast<T>(reference(i));
};

using Probe = std::function<double(Launch&)>;

inline ws_status run_probe(void* closure, const ws_launch* runner, double* value, ws_reason* reason) {
  return guarded(reason, [&] {
    Launch launch(*runner);
    *value = (*static_cast<Probe*>(closure))(launch);
    cuda(cudaGetLastError());
  });
}

inline ws_status select(void* comparing, uint8_t* is_compared, uint64_t count, ws_reason* reason) {
  return guarded(reason, [&] {
    for (uint64_t i = 0; i < count; ++i) is_compared[i] = static_cast<Comparing*>(comparing)->only(i) ? 1 : 0;
  });
}

}  // namespace detail

// Passed to `setup`, once a problem, and to a variant's `prepare`, once a case. What `prepare` makes lasts for its
// case, and its work, expectations and checks stand in for the problem's.
class Setup {
 public:
  Setup(const ws_setup& runner, std::deque<detail::Probe>& probes, uint64_t first_stream)
      : runner_(&runner), probes_(&probes), next_stream_(first_stream) {}

  // For untimed work on the device. In `prepare` it has the case's shape.
  [[nodiscard]] Launch launch() const { return Launch(*runner_->launch); }
  [[nodiscard]] uint64_t seed() const { return runner_->seed; }

  // Seeded and uniform: reals in [0, 1), integers over their whole range, and a vector's components likewise. Each
  // call gives other values.
  template <class T>
  Values<T> random(size_t count) {
    using Number = detail::Drawn<T>;
    static_assert(detail::is_real<Number> || detail::is_whole<Number>,
                  "random<T>(n) fills numbers and vectors such as float4; for any other type, use "
                  "ws::Values<T>(n, function) with ws::random_bits");
    if constexpr (detail::is_real<Number>) {
      return random<T>(count, 0, 1);
    } else if constexpr (detail::is_whole<Number>) {
      return random<T>(count, std::numeric_limits<Number>::min(), std::numeric_limits<Number>::max());
    } else {
      return {};
    }
  }

  // Integers from `low` to `high`, both included, or reals between them.
  template <class T>
  requires(!detail::is_narrow_real<T> && !detail::is_vector<T>) Values<T> random(size_t count, T low, T high) {
    constexpr bool can_fill = detail::is_real<T> || detail::is_whole<T> || std::is_enum_v<T>;
    static_assert(can_fill,
                  "random<T>(n, low, high) fills numbers, enums and vectors such as float4; for any other type, use "
                  "ws::Values<T>(n, function) with ws::random_bits");
    if constexpr (can_fill) {
      return random_between<T>(count, low, high);
    } else {
      return {};
    }
  }
  // For narrow reals and vectors the ends may be any numbers. With no type named, it is that of `low`.
  template <class Named = void, class Low, class High, class T = std::conditional_t<std::is_void_v<Named>, Low, Named>>
  requires(detail::is_narrow_real<T> || detail::is_vector<T>) Values<T> random(size_t count, Low low, High high) {
    return random_between<T>(count, detail::Bound<T>(low), detail::Bound<T>(high));
  }

  // The file must hold numbers of this type.
  template <class T>
  Array<T> load(const File& file) {
    ws_array array{};
    array.size = sizeof array;
    detail::call(runner_->array, runner_->self, file.name.c_str(), &array);
    if (type_name<T>() != array.element_type)
      throw std::invalid_argument(file.name + " holds " + array.element_type + ", not " + type_name<T>());
    return {Values<T>(array.count, [data = static_cast<const T*>(array.data)](size_t i) { return data[i]; }),
            {array.shape, array.shape + array.rank}};
  }

  // The same values in a seeded, random order.
  template <class T>
  Values<T> shuffled(Values<T> values) {
    return Values<T>(values.size(), [=, stream = next_stream()](size_t i) {
      return values[detail::permuted(stream, i, values.size())];
    });
  }

  // For a large reference that is no function of the index. Cuts [0, count) into pieces, and gives what
  // `work(first, end)` makes of each, in order. It is called from several threads at once.
  template <class Function>
  auto in_pieces(size_t count, const Function& work, size_t piece = size_t{1} << 18) {
    using Result = std::invoke_result_t<const Function&, size_t, size_t>;
    std::vector<Result> results(blocks_for(count, piece));
    const auto result = [&](size_t i) { return work(i * piece, std::min(count, (i + 1) * piece)); };
    detail::call(runner_->tabulate, runner_->self, detail::fill<Result, decltype(result)>, &result, results.size(),
                 uint32_t(sizeof(Result)), results.data());
    return results;
  }

  // An input must come out unchanged. An inout is restored, untimed, before every launch. Both take Values or a vector.
  template <class Source>
  auto input(const std::string& name, Source values, Space space = device) {
    return filled<WS_INPUT>(name, detail::values_of(std::move(values)), space);
  }
  template <class Source>
  auto inout(const std::string& name, Source values, Space space = device) {
    return filled<WS_INOUT>(name, detail::values_of(std::move(values)), space);
  }
  // An output is poisoned before a launch. So is scratch, unless `prepare` has put something in it; it is never
  // checked.
  template <class T>
  Buffer<T> output(const std::string& name, size_t count, Space space = device) {
    return {allocate<T, WS_OUTPUT>(name, count, space, nullptr, nullptr), {}};
  }
  template <class T>
  Buffer<T> scratch(const std::string& name, size_t count, Space space = device) {
    return {allocate<T, WS_SCRATCH>(name, count, space, nullptr, nullptr), {}};
  }

  // The same with no name: messages then say "output 1".
  template <class Source>
  auto input(Source values, Space space = device) {
    return input("", std::move(values), space);
  }
  template <class Source>
  auto inout(Source values, Space space = device) {
    return inout("", std::move(values), space);
  }
  template <class T>
  Buffer<T> output(size_t count, Space space = device) {
    return output<T>("", count, space);
  }
  template <class T>
  Buffer<T> scratch(size_t count, Space space = device) {
    return scratch<T>("", count, space);
  }

  void work(const Work& work) {
    const ws_work counts{sizeof(ws_work), work.path, work.items, work.bytes, work.flops};
    detail::call(runner_->work, runner_->self, &counts);
  }

  // `reference(i)` is element i of the right answer. It is called before this returns, from several threads at
  // once and in any order: give a vector instead when one element depends on the one before.
  template <class T, class Reference>
  void expect(const Span<T>& span, const Reference& reference, std::optional<Tolerance> tolerance = {}) {
    static_assert(
        detail::gives<Reference, T>,
        "expect() takes a function that returns element i, or ws::Values or a std::vector of the buffer's type");
    if constexpr (detail::gives<Reference, T>) {
      const Tolerance allowed = tolerance.value_or(exactly);
      const ws_expectation expectation{sizeof(ws_expectation),
                                       span.data(),
                                       span.size(),
                                       allowed.absolute,
                                       allowed.relative,
                                       detail::fill<T, Reference>,
                                       &reference,
                                       uint32_t(tolerance ? WS_GIVEN_TOLERANCE : WS_USUAL_TOLERANCE)};
      detail::call(runner_->expect, runner_->self, &expectation);
    }
  }
  template <class T>
  void expect(const Span<T>& span, const Values<T>& values, std::optional<Tolerance> tolerance = {}) {
    if (values.size() != span.size()) {
      throw std::invalid_argument("expected " + std::to_string(values.size()) + " values in a buffer of " +
                                  std::to_string(span.size()) + "; use first() to compare a part");
    }
    const auto reference = [&](size_t i) { return values[i]; };
    expect(span, reference, tolerance);
  }
  template <class T>
  void expect(const Span<T>& span, std::vector<T> values, std::optional<Tolerance> tolerance = {}) {
    expect(span, Values<T>(std::move(values)), tolerance);
  }

  // Holds the span to the reference variant's answer, within this tolerance in place of the usual one.
  template <class T>
  void expect_reference(const Span<T>& span, Tolerance allowed) {
    const ws_expectation expectation{sizeof(ws_expectation), span.data(), span.size(), allowed.absolute,
                                     allowed.relative,       nullptr,     nullptr,     WS_GIVEN_TOLERANCE};
    detail::call(runner_->expect, runner_->self, &expectation);
  }

  // Says how the buffer is held to its right answer, whether that comes from expect() or from the reference variant.
  template <class T>
  void compare(const Span<T>& buffer, Comparing how) {
    const auto kept = std::make_shared<Comparing>(std::move(how));
    probes_->emplace_back([kept](Launch& /*launch*/) { return 0.0; });  // Never called: it keeps `only` alive.
    const ws_comparing comparing{sizeof(ws_comparing),
                                 buffer.data(),
                                 kept->matched,
                                 kept->unordered,
                                 kept->only ? detail::select : nullptr,
                                 kept.get(),
                                 0};
    detail::call(runner_->compare, runner_->self, &comparing);
  }

  // A check of the benchmark's own for `span`, which throws ws::Wrong. It runs later: capture `this`, not locals.
  template <class T>
  void check(const Span<T>& span, std::function<void(Launch&)> judge) {
    auto& probe = probes_->emplace_back([judge = std::move(judge)](Launch& launch) {
      judge(launch);
      return 0.0;
    });
    detail::call(runner_->check, runner_->self, span.data(), detail::run_probe, &probe);
  }

  // How to read a metric that `describe` declared, after the last launch. It runs later, as a check does.
  void metric(const std::string& name, std::function<double(Launch&)> read) {
    auto& probe = probes_->emplace_back(std::move(read));
    detail::call(runner_->metric, runner_->self, name.c_str(), detail::run_probe, &probe);
  }

  // Opts out of having every output checked. Records and reports say so.
  void unverified(const std::string& why) { detail::call(runner_->unverified, runner_->self, why.c_str()); }

 private:
  uint64_t next_stream() { return random_bits(seed(), next_stream_++); }

  template <class T>
  Values<T> random_between(size_t count, detail::Bound<T> low, detail::Bound<T> high) {
    if (high < low) throw std::invalid_argument("random values were asked for with `high` below `low`");
    return Values<T>(
        count, [=, stream = next_stream()](size_t i) { return detail::uniform<T>(random_bits(stream, i), low, high); });
  }

  template <class T, uint32_t Role>
  Span<T> allocate(const std::string& name, size_t count, Space space, ws_fill fill, const void* source) {
    static_assert(std::is_trivially_copyable_v<T> || detail::is_vector<T>,
                  "a buffer's elements must be trivially copyable");
    const std::string type = type_name<T>();
    std::vector<detail::Member> members = detail::components_of<T>();
    detail::Bytes value_bits(sizeof(T), 0xff);
    if constexpr (Role == WS_OUTPUT || Role == WS_INOUT) {
      members = detail::members_of<T>();
      value_bits = detail::value_bits<T>();
    }
    std::deque<ws_member> tables;
    std::vector<const ws_member*> listed;
    listed.reserve(members.size());
    for (const detail::Member& member : members) {
      tables.push_back({sizeof(ws_member), uint32_t(member.offset), uint32_t(member.bytes), member.type.c_str()});
      listed.push_back(&tables.back());
    }
    const ws_buffer buffer{sizeof(ws_buffer),
                           Role,
                           space,
                           sizeof(T),
                           type.c_str(),
                           name.c_str(),
                           count,
                           fill,
                           source,
                           listed.data(),
                           listed.size(),
                           value_bits.data()};
    void* data = nullptr;
    detail::call(runner_->buffer, runner_->self, &buffer, &data);
    return {static_cast<T*>(data), count};
  }

  template <uint32_t Role, class T>
  Buffer<T> filled(const std::string& name, const Values<T>& values, Space space) {
    return {allocate<T, Role>(name, values.size(), space, detail::fill<T, Values<T>>, &values), values};
  }

  const ws_setup* runner_;
  std::deque<detail::Probe>* probes_;
  uint64_t next_stream_;
};

}  // namespace ws
