#include "tuning/safety/workers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/limits.hpp"

namespace rotund {

double Workers::Worker::offset() const {
  constexpr double kShown = 2.5;  // standard errors
  if (results < 2 || std::abs(later - first) <= kShown * error) return first;
  return later - kShown * error * (kShown * error / (later - first));
}

void Workers::Worker::learn(double seen, double scale) {
  if (++results == 2) {
    later = seen;
    error = std::max(scale, std::abs(seen - first));
    return;
  }
  const double both = std::hypot(error, scale);
  const double gain = std::max(both > 0 ? std::pow(error / both, 2) : 0, 0.5 / results);
  later += gain * std::clamp(seen - later, -2 * both, 2 * both);
  error = std::hypot((1 - gain) * error, gain * scale);
}

std::int32_t Workers::number_of(const std::string& name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  if (name.empty() || all_.size() >= limits::kWorkers) return kNoWorker;
  all_.push_back({name});
  return numbers_[name] = static_cast<std::int32_t>(all_.size() - 1);
}

bool Workers::first_ask(std::int32_t worker) {
  return worker != kNoWorker && !std::exchange(all_[static_cast<std::size_t>(worker)].asked, true);
}

bool Workers::today_is_fresh() const { return since_today_ < 10 + 2 * static_cast<double>(size()); }

double Workers::observe(std::int32_t worker, Origin origin, double loss) {
  since_today_ = is_control(origin) ? 0 : since_today_ + 1;
  if (worker == kNoWorker) return 0;
  loss = std::clamp(loss, -1e300, 1e300);
  Worker& own = all_[stored_index(worker, all_.size())];
  Forecast& level = levels_[is_control(origin) ? 0 : origin == Origin::kConfirmNew ? 1 : 2];
  if (own.results == 0) {
    own.results = 1;
    const auto* known =
        level.empty() ? std::ranges::find(levels_, false, &Forecast::empty) : &level;
    known == levels_.end() ? level.add({loss}) : void(own.first = loss - known->next().loss);
    return std::nan("");
  }
  const double before = own.offset();
  if (level.ready()) own.learn(loss - level.next().loss, 1.25 * level.scale());
  level.add({loss - before});
  return before;
}

double Workers::mean_offset() const {
  double mean = 0, count = 0;
  for (const Worker& worker : all_) {
    if (worker.results > 0)
      mean += (worker.offset() - mean) * worker.results / (count += worker.results);
  }
  return mean;
}

std::size_t Workers::strangers() const {
  return static_cast<std::size_t>(std::ranges::count(all_, 1.0, &Worker::results));
}

void Workers::archive(Archive& archive) {
  archive.resizable(all_);
  if (archive.loading()) {
    numbers_.clear();
    for (const Worker& worker : all_)
      numbers_.emplace(worker.name, static_cast<std::int32_t>(numbers_.size()));
  }
  if (all_.empty() && archive.loading()) levels_ = {};
  if (!all_.empty()) archive(levels_[0], levels_[1], levels_[2]);
  archive(since_today_);
}

}  // namespace rotund
