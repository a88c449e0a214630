#include "report/text/progress.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

constexpr uint64_t bar_length = 20;
constexpr double redraw_seconds = 0.05;
constexpr const char* erase_line = "\r\033[K";

std::string duration_text(double seconds) {
  const long whole = std::lround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string first_characters(std::string text, size_t count) {
  while (width_of(text) > count) text.pop_back();
  return text;
}

}  // namespace

std::string Progress::count_done(bool is_padded) const {
  if (!total_) return std::to_string(done_);
  const std::string total = std::to_string(std::max(*total_, done_));
  return fmt::format("{:>{}}/{}", done_, is_padded ? total.size() : 1, total);
}

void Progress::running(const Case& which) {
  if (width_ == 0 || (bar_is_up_ && since_drawn_.seconds() < redraw_seconds)) return;
  std::string text = " " + count_done(false);
  if (best_) text += ", best " + printable(objective_text(objective_, *best_));
  if (done_ > 0 && total_ && *total_ > done_) {
    const double each = since_start_.seconds() / static_cast<double>(done_);
    text += fmt::format(", about {} left", duration_text(each * static_cast<double>(*total_ - done_)));
  }
  if (builds_running_ > 0) text += fmt::format(", building {} ({} built)", builds_running_, builds_ended_);
  text += "  " + printable(full_label(which));
  // The bar and its text are cut to the terminal's width, since a line that wraps cannot be erased.
  const uint64_t length = total_ ? std::min<uint64_t>(bar_length, width_ / 3) : 0;
  std::string bar;
  for (uint64_t i = 0; i < length; ++i)
    bar += i < done_ * length / std::max<uint64_t>(total_.value_or(1), 1) ? "█" : "·";
  *out_ << erase_line + bar + first_characters(text, width_ - length - 1) << std::flush;
  bar_is_up_ = true;
  since_drawn_ = {};
}

void Progress::building(size_t running, uint64_t ended) {
  builds_running_ = running;
  builds_ended_ = ended;
}

void Progress::finished(const Record& record) {
  ++done_;
  if (width_ > 0 && !is_fault(record.outcome.status)) return;
  erase_bar();
  *out_ << fmt::format("[{}] {}{}\n", count_done(true), outcome_line(record, full_label(record.which)),
                       best_ ? "; best so far " + printable(objective_text(objective_, *best_)) : "")
        << std::flush;
}

void Progress::erase_bar() {
  if (bar_is_up_) *out_ << erase_line << std::flush;
  bar_is_up_ = false;
}

}  // namespace warpsweep
