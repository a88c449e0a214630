// Values on the host, and views of the runner's buffers.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "numbers.cuh"

namespace ws {

// A read-only sequence. Made from a function, it takes no host memory however long it is.
template <class T>
class Values {
 public:
  Values() = default;
  // `element` is called from several threads at once, in any order, and must always give the same for an index.
  template <class Element>
  Values(size_t count, Element element)
      : count_(count), source_(std::make_shared<SourceOf<Element>>(std::move(element))) {}
  explicit Values(std::vector<T> values) : count_(values.size()) {
    *this = {count_, [kept = std::move(values)](size_t i) { return kept[i]; }};
  }

  [[nodiscard]] size_t size() const { return count_; }
  T operator[](size_t i) const {
    if (i >= count_) refuse(i);
    return source_->at(i);
  }
  // Writes `count` of them, from `first`.
  void fill(size_t first, size_t count, T* out) const {
    if (count > 0) source_->fill(first, count, out);
  }
  // Each value converted: whole numbers as floats make sums that are exact in any order.
  template <class Other>
  [[nodiscard]] Values<Other> as() const {
    return {count_, [source = source_](size_t i) { return static_cast<Other>(source->at(i)); }};
  }
  // For a reference that sorts the values, or reads each many times.
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> all(count_);
    fill(0, count_, all.data());
    return all;
  }

 private:
  [[noreturn, gnu::noinline]] void refuse(size_t i) const {
    throw std::out_of_range("the host read initial value " + std::to_string(i) + " of " + std::to_string(count_));
  }

  struct Source {
    virtual ~Source() = default;
    [[nodiscard]] virtual T at(size_t i) const = 0;
    virtual void fill(size_t first, size_t count, T* out) const = 0;
  };
  // A whole piece is made in one call, with the function inlined.
  template <class Element>
  struct SourceOf final : Source {
    explicit SourceOf(Element function) : element(std::move(function)) {}
    [[nodiscard]] T at(size_t i) const override { return static_cast<T>(element(i)); }
    void fill(size_t first, size_t count, T* out) const override {
      for (size_t i = 0; i < count; ++i) out[i] = static_cast<T>(element(first + i));
    }
    Element element;
  };

  size_t count_ = 0;
  std::shared_ptr<const Source> source_;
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
