#include "tuning/tuners/fences.hpp"

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "core/refuse.hpp"

namespace rotund {
namespace {

/// A result's weight is its age's rank to these powers.
constexpr std::array kForgetting{14.0, 4.0, 1.0};
constexpr double kSteeringMargin = 1, kAdviceMargin = 1.6;  // standard errors
constexpr double kFarthestRetreat = 1.5;                    // probe widths at a time

}  // namespace

void Fences::Fence::archive(Archive& archive) {
  archive.resizable(normal);
  archive(level, leeway, spread, noise);
}

void Fences::Spread::add(double excess) {
  if (excess < least) *this = {excess};
  at_least += excess == least ? 1 : 0;
  above += excess - least;
  above_squares += (excess - least) * (excess - least);
}

double Fences::Spread::of_events(double count) const {
  return has_floor(count) ? std::sqrt(-least * std::max(above_squares / above + least, 0.0)) : 0;
}

Fences::Fences(Terms terms, std::vector<Limit> limits)
    : terms_(std::move(terms)), limits_(std::move(limits)) {
  if (!empty() && terms_.size() > limits::kGuardTerms) {
    refuse("guards take a space of at most {} numbers, where two choices count as one",
           limits::kGuardTerms / 2);
  }
  restart();
}

void Fences::restart() {
  if (empty()) return;
  windows_.assign(kForgetting.size(), Regression(terms_.size(), limits_.size()));
  spreads_.assign(limits_.size(), {});
  fences_.clear();
  count_ = due_ = 0;
}

void Fences::observe(ConstSpan point, ConstSpan guards) {
  if (empty()) return;
  row_.resize(terms_.size());
  terms_.write(point, row_);
  for (const Limit& limit : limits_)
    row_.push_back(std::clamp(limit.excess(guards), -1e100, 1e100));
  if (std::ranges::any_of(row_, [](double number) { return std::isnan(number); })) return;
  count_ += 1;
  for (std::size_t k = 0; k < limits_.size(); ++k) spreads_[k].add(row_[terms_.size() + k]);
  for (std::size_t k = 0; k < windows_.size(); ++k) {
    const double shortest = static_cast<double>(terms_.size()) + 6;
    windows_[k].add(row_, 1, 1 - std::min(kForgetting[k] / count_, 1 / shortest));
  }
}

void Fences::survey(ConstSpan centre) {
  fences_ = placed(centre, kSteeringMargin);
  due_ = count_ + 3 + static_cast<double>(terms_.size()) / 4 + count_ / 100;
}

std::vector<Fences::Fence> Fences::placed(ConstSpan centre, double margin) const {
  const std::vector<Regression::Fit> fits(windows_.begin(), windows_.end());
  std::vector<Fence> all;
  for (std::size_t k = 0; k < limits_.size(); ++k) {
    if (std::optional<Fence> fence = placed(k, fits, centre, margin))
      all.push_back(*std::move(fence));
  }
  return all;
}

std::optional<Fences::Fence> Fences::placed(std::size_t limit,
                                            const std::vector<Regression::Fit>& fits,
                                            ConstSpan centre, double margin) const {
  const std::size_t straight = terms_.straight();
  const Spread& values = spreads_[limit];
  Vector here(terms_.size());
  terms_.write(centre, here);
  // The surest window among those that agree with the shorter ones.
  struct View {
    std::size_t window, used;
    double level, error;
  };
  std::optional<View> best;
  double low = -HUGE_VAL, high = HUGE_VAL;
  for (std::size_t k = 0; k < fits.size(); ++k) {
    const Regression::Fit& fit = fits[k];
    const std::size_t used =
        fit.evidence(limit, straight, terms_.size()) > 2 ? terms_.size() : straight;
    if (!fit.stands(used)) continue;
    Vector step(used);
    combine(1, ConstSpan(here).first(used), -1, windows_[k].means().first(used), step);
    const auto [change, doubt] = fit.change(limit, step);
    const double noise = fit.noise(limit, used), floor = values.of_events(count_);
    const double level = windows_[k].means()[terms_.size() + limit] + change;
    const double error = std::hypot(std::max(noise, floor) / std::sqrt(windows_[k].count()), doubt);
    if (level < low || level > high) break;
    low = std::max(low, level - 2.5 * error);
    high = std::min(high, level + 2.5 * error);
    if (!best || error <= best->error) best = View{k, used, level, error};
  }
  if (!best) return std::nullopt;

  const Regression::Fit& fit = fits[best->window];
  const ConstSpan middle = windows_[best->window].means().first(straight);
  const Vector measured = terms_.tangent(fit.coefficients(limit, best->used), centre);
  Fence fence{measured};
  scale(std::max(0.0, 1 - 1 / fit.ratio(limit, 0, best->used)), fence.normal, fence.normal);
  // Where the slope is in doubt, the guard is taken to have risen on the way from today's settings.
  const double rise = dot(fence.normal, middle);
  const double plausible =
      std::min(rise + 1.5 * fit.change(limit, middle).error, 2 * (best->level - values.least));
  add_scaled(std::max(plausible - rise, 0.0), fit.gauge(middle), fence.normal);
  double level = best->level;
  for (std::size_t k = 0; k < straight; ++k)
    level += (fence.normal[k] - measured[k]) * (here[k] - middle[k]);

  const double room = std::max(-values.least, 0.0);
  fence.noise = std::max(fit.noise(limit, best->used), values.of_events(count_));
  fence.spread = fit.spread(fence.normal);
  fence.leeway = std::max({0.3 * room, 3 * best->error, std::abs(level)});
  // A guard that is mostly at its floor rises steeply somewhere, and wide probes would reach that
  // far.
  if (values.has_floor(count_)) fence.leeway = std::min(fence.leeway, room / 2);
  const bool chooses = terms_.slopes(fence.normal) == Vector(centre.size());
  level += std::min(margin * (best->error + 0.01 * std::min(fence.spread, fence.leeway)), room / 2);
  fence.level = (chooses ? level : std::min(level, kFarthestRetreat * fence.spread)) -
                dot(fence.normal, ConstSpan(here).first(straight));
  return fence;
}

double Fences::height(const Fence& fence, ConstSpan point) const {
  row_.resize(terms_.straight());
  terms_.write(point, row_);
  return fence.level + dot(fence.normal, row_);
}

// Projections onto each in turn.
void Fences::steer(const std::vector<Fence>& fences, Span point, const Moves& moves) const {
  constexpr int kRounds = 20;
  bool moved = true;
  for (int round = 0; round < kRounds && std::exchange(moved, false); ++round) {
    for (const Fence& fence : fences) {
      const double over = height(fence, point);
      if (!(over > 1e-3 * fence.spread)) continue;
      const Vector slopes = terms_.slopes(fence.normal);
      Vector way = slopes;
      moves.spread(way);
      const double stiffness = dot(way, slopes);
      if (!std::isnormal(over / stiffness)) continue;
      add_scaled(-over / stiffness, way, point);
      moves.confine(point);
      moved = true;
    }
  }
}

bool Fences::secure(Span point, const Moves& moves) const {
  constexpr int kSurveys = 3;
  std::vector<Fence> fences;
  for (int surveys = 0; surveys < kSurveys && !empty(); ++surveys)
    steer(fences = placed(point, kAdviceMargin), point, moves);
  return fences.size() == limits_.size();
}

void Fences::narrow(Span offset, const Moves& moves) const {
  constexpr double kNarrowest = 0.05;
  for (const Fence& fence : fences_) {
    const Vector slopes = terms_.slopes(fence.normal);
    Vector way = slopes;
    moves.spread(way);
    const double variance = dot(way, slopes);
    if (!(variance > fence.leeway * fence.leeway)) continue;
    const double kept = std::max(fence.leeway / std::sqrt(variance), kNarrowest);
    add_scaled((kept - 1) * dot(offset, slopes) / variance, way, offset);
  }
}

bool Fences::was_far_out(ConstSpan guards) const {
  for (std::size_t k = 0; k < limits_.size() && stand(); ++k) {
    if (limits_[k].excess(guards) > 2 * fences_[k].noise) return true;
  }
  return false;
}

double Fences::overshoot(ConstSpan point) const {
  double total = 0;
  for (const Fence& fence : fences_) {
    const bool chooses = max_abs(terms_.slopes(fence.normal)) == 0;
    total += std::max(
        0.0, height(fence, point) - (chooses ? 0 : 0.3 * std::min(fence.spread, fence.leeway)));
  }
  return total;
}

void Fences::archive(Archive& archive) {
  if (empty()) return;
  archive(windows_, spreads_, count_, due_);
  archive.resizable(fences_);
  for (const Fence& fence : fences_) Archive::require(fence.normal.size() == terms_.straight());
}

}  // namespace rotund
