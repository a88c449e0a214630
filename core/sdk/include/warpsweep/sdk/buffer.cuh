// Values on the host, and views of the runner's buffers.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ws {

// "f32", "u64" and so on. Specialise it for a type of your own.
template <class T>
std::string type_name() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if (std::is_floating_point_v<T>) return "f" + bits;
  if (std::is_integral_v<T>) return (std::is_signed_v<T> ? "i" : "u") + bits;
  return "b" + bits;
}

// A read-only sequence. Made from a function, it takes no host memory however long it is.
template <class T>
class Values {
 public:
  Values() = default;
  // `element` is called from several threads at once, in any order, and must always give the same for an index.
  Values(size_t count, std::function<T(size_t)> element) : count_(count), element_(std::move(element)) {}
  explicit Values(std::vector<T> values) : count_(values.size()) {
    element_ = [kept = std::make_shared<std::vector<T>>(std::move(values))](size_t i) { return (*kept)[i]; };
  }

  [[nodiscard]] size_t size() const { return count_; }
  T operator[](size_t i) const {
    if (i >= count_) {
      throw std::out_of_range("the host read initial value " + std::to_string(i) + " of " + std::to_string(count_));
    }
    return element_(i);
  }
  // Each value converted: whole numbers as floats make sums that are exact in any order.
  template <class Other>
  [[nodiscard]] Values<Other> as() const {
    return {count_, [element = element_](size_t i) { return static_cast<Other>(element(i)); }};
  }
  // For a reference that sorts the values, or reads each many times.
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> all(count_);
    for (size_t i = 0; i < count_; ++i) all[i] = element_(i);
    return all;
  }

 private:
  size_t count_ = 0;
  std::function<T(size_t)> element_;
};

// Part or all of a buffer. The runner owns the memory.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, size_t count) : data_(data), count_(count) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] size_t size_bytes() const { return count_ * sizeof(T); }
  [[nodiscard]] Span first(size_t count) const { return subspan(0, count); }
  [[nodiscard]] Span subspan(size_t offset, size_t count) const {
    if (offset > count_ || count > count_ - offset) throw std::out_of_range("a subspan reaches beyond its buffer");
    return {data_ + offset, count};
  }

 private:
  T* data_ = nullptr;
  size_t count_ = 0;
};

template <class T>
struct Buffer : Span<T> {
  Values<T> initial;  // What an input or inout holds before each launch.
};

}  // namespace ws
