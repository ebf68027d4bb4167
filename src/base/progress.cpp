#include "heapwright/base/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace heapwright {

using namespace std::chrono_literals;

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), next_draw_(std::chrono::steady_clock::now() + 300ms) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

Progress ProgressBar::callback() {
  if (isatty(STDERR_FILENO) == 0) return no_progress;
  return [this](double fraction) { draw(std::clamp(fraction, 0.0, 1.0)); };
}

void ProgressBar::draw(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;
  drawn_ = true;
  constexpr int kWidth = 30;
  const std::string done(static_cast<std::size_t>(fraction * kWidth), '#');
  fmt::print(stderr, "\r{} [{:<{}}] {:3.0f}%\033[K", label_, done, kWidth, fraction * 100);
}

}  // namespace heapwright
