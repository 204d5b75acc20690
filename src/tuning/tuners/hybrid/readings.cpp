#include "tuning/tuners/hybrid/readings.hpp"

#include <algorithm>
#include <map>

namespace rotund::hybrid {
namespace {

constexpr std::size_t kRoom = 600;
// What is left once that is full.
constexpr std::size_t kLatestKept = 300, kBestKept = 100;

}  // namespace

double mean_of(ConstSpan values) {
  double mean = 0, count = 0;
  for (const double value : values) mean += (value - mean) / ++count;
  return values.empty() ? std::nan("") : mean;
}

Readings::Reading& Readings::add(ConstSpan settings) {
  if (all_.size() >= kRoom) thin();
  Reading& reading = all_.emplace_back(Reading{.ticket = count_++,
                                               .settings = {settings.begin(), settings.end()},
                                               .point = Vector(settings.size()),
                                               .excesses = Vector(limits_.size(), std::nan(""))});
  space_->encode(settings, reading.point);
  return reading;
}

void Readings::thin() {
  const auto latest = all_.end() - kLatestKept;
  std::ranges::sort(all_.begin(), latest, {}, [](const Reading& one) {
    return std::pair(one.fate == Fate::kTold ? one.loss : HUGE_VAL, one.ticket);
  });
  all_.erase(all_.begin() + kBestKept, latest);
  std::ranges::sort(all_, {}, &Reading::ticket);
}

double Readings::open(ConstSpan settings) { return add(settings).ticket; }

void Readings::close(std::optional<double> ticket, const Trial& trial, double loss) {
  const auto known = ticket ? std::ranges::find(all_, *ticket, &Reading::ticket) : all_.end();
  Reading& reading = known != all_.end() ? *known : add(trial.settings);
  reading.id = trial.id;
  reading.fate = trial.fate;
  reading.loss = trial.fate == Fate::kTold ? loss : 0;
  reading.legal = ticket || !space_->fault_of(trial.settings);
  closed_ += 1;
  if (trial.result == nullptr) return;
  reading.worker = trial.worker;
  reading.offset = trial.result->offset;
  for (std::size_t k = 0; k < limits_.size(); ++k)
    reading.excesses[k] = std::clamp(limits_[k].excess(trial.result->guards), -1e300, 1e300);
}

void Readings::shift(std::int32_t worker, double offset, double sign) {
  for (Reading& reading : all_) {
    if (reading.worker == worker)
      reading.loss += sign * (std::exchange(reading.offset, offset) - offset);
  }
}

std::pair<std::size_t, std::size_t> Readings::false_start() const {
  const auto worked = std::ranges::find(all_, Fate::kTold, &Reading::fate);
  const auto failed = std::ranges::find(all_.begin(), worked, Fate::kFailed, &Reading::fate);
  if (worked == all_.end() ||
      std::ranges::count(failed, worked, Fate::kFailed, &Reading::fate) < 2 || !failed->legal)
    return {all_.size(), all_.size()};
  const auto again = std::ranges::find(worked, all_.end(), failed->point, &Reading::point);
  return {static_cast<std::size_t>(failed - all_.begin()),
          static_cast<std::size_t>(again - all_.begin())};
}

ConstSpan Readings::unfairly_failed() const {
  const auto [first, again] = false_start();
  return first < all_.size() && again == all_.size() ? ConstSpan(all_[first].settings)
                                                     : ConstSpan();
}

bool Readings::pardon() {
  const std::size_t again = false_start().second;
  if (again == all_.size() || all_[again].fate != Fate::kTold) return false;
  const double first_result = std::ranges::find(all_, Fate::kTold, &Reading::fate)->ticket;
  // The search takes the first site for the start.
  const auto start = all_.begin() + static_cast<std::ptrdiff_t>(again);
  std::rotate(all_.begin(), start, start + 1);
  closed_ -= static_cast<double>(std::erase_if(all_, [&](const Reading& reading) {
    return reading.fate == Fate::kFailed && reading.ticket < first_result;
  }));
  return true;
}

void Readings::forget(std::int64_t id) {
  std::erase_if(all_, [&](const Reading& reading) { return reading.id == id; });
}

std::vector<Site> Readings::sites() const {
  std::vector<Site> sites;
  const auto before = [](const Reading* a, const Reading* b) { return a->point < b->point; };
  std::map<const Reading*, std::size_t, decltype(before)> places;
  for (const Reading& reading : all_) {
    const auto [place, fresh] = places.emplace(&reading, sites.size());
    Site& site =
        fresh ? sites.emplace_back(Site{reading.settings, reading.point}) : sites[place->second];
    reading.fate == Fate::kTold ? site.losses.push_back(reading.loss)
                                : void(++(reading.fate == Fate::kOpen ? site.open : site.missing));
    site.failed = site.failed || reading.fate == Fate::kFailed;
    site.legal = reading.legal;
    site.time = (reading.ticket + 1) / count_;
    site.excesses.resize(limits_.size());
    for (std::size_t k = 0; k < limits_.size(); ++k) {
      if (!std::isnan(reading.excesses[k])) site.excesses[k].push_back(reading.excesses[k]);
    }
  }
  for (Site& site : sites) {
    for (std::size_t k = 0; k < limits_.size(); ++k)
      site.breach += limits_[k].breach(mean_of(site.excesses[k]));
  }
  return sites;
}

void Readings::archive(Archive& archive) {
  archive(count_, closed_);
  all_.resize(archive.count(all_.size(), 8 * space_->size()));
  for (Reading& reading : all_) {
    reading.settings.resize(space_->size());
    reading.excesses.resize(limits_.size());
    archive(reading.id, reading.ticket, reading.loss, reading.fate, reading.legal, reading.settings,
            reading.excesses, reading.worker, reading.offset);
    if (!archive.loading()) continue;
    reading.point.resize(space_->size());
    space_->encode(reading.settings, reading.point);
    Archive::require(
        std::isfinite(reading.loss + reading.ticket + dot(reading.point, reading.point)));
  }
}

}  // namespace rotund::hybrid
