#include "tuning/tuners/hybrid/candidates.hpp"

#include <algorithm>

#include "numeric/descent.hpp"

namespace rotund::hybrid {
namespace {

constexpr int kDraws = 36;           // at each of four sizes
constexpr double kSame = 0.01;       // of the reach: a nearer point teaches nothing new
constexpr double kFence = 0.35;      // of the way to a failure
constexpr double kHazardCost = 100;  // in the losses' spread: more than any gain

}  // namespace

Candidate Candidates::legal(Vector point) const {
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Axis& axis = space_.axes()[i];
    const double middle = region_.centre.point[i];
    if (!axis.numeric() || std::abs(point[i] - middle) <= region_.reach[i]) continue;
    const double reach = std::max(region_.reach[i], axis.cell_at(middle));
    point[i] = std::clamp(point[i], middle - reach, middle + reach);
  }
  Candidate made{Vector(point.size()), std::move(point)};
  space_.decode(made.point, region_.centre.settings, made.settings);
  space_.encode(made.settings, made.point);
  return made;
}

Candidate Candidates::near(ConstSpan from, double size, double share) {
  Vector point(from.begin(), from.end());
  const std::size_t surely = random_.below(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (i != surely && random_.uniform() > share) continue;
    const Axis& axis = space_.axes()[i];
    if (axis.numeric()) {
      point[i] += random_.normal() *
                  std::max(size * region_.reach[i],
                           i == surely ? axis.cell_at(std::clamp(point[i], 0.0, 1.0)) : 0);
    } else if (axis.levels() > 1 && region_.switching > 0 &&
               (i == surely || random_.uniform() < size * region_.switching)) {
      point[i] = static_cast<double>(
          (static_cast<std::size_t>(point[i]) + 1 + random_.below(axis.levels() - 1)) %
          axis.levels());
    }
  }
  return legal(std::move(point));
}

Candidate Candidates::descended(const Surface& surface) {
  constexpr double kNudge = 1e-4;
  const Vector& centre = region_.centre.point;
  std::vector<std::size_t> axes;
  Vector low, high, point = centre;
  for (std::size_t i = 0; i < centre.size(); ++i) {
    if (!space_.axes()[i].numeric() || std::isnan(region_.centre.settings[i])) continue;
    axes.push_back(i);
    low.push_back(std::clamp(-centre[i] / region_.reach[i], -1.0, 0.0));
    high.push_back(std::clamp((1 - centre[i]) / region_.reach[i], 0.0, 1.0));
  }
  if (axes.empty()) return region_.centre;
  const auto place = [&](ConstSpan step) {
    for (std::size_t k = 0; k < axes.size(); ++k)
      point[axes[k]] = centre[axes[k]] + step[k] * region_.reach[axes[k]];
  };
  const bool guarded = region_.guards != nullptr && !region_.guards->empty();
  const auto wall = guarded ? region_.guards->wall(centre, region_.margin) : nullptr;
  const auto height = [&] { return surface.mean(point) + (wall ? wall(point) : 0); };
  const auto mean = [&](ConstSpan step, Span slope) {
    place(step);
    for (std::size_t k = 0; k < axes.size(); ++k) {
      double& moved = point[axes[k]];
      const double here = moved, nudge = kNudge * region_.reach[axes[k]];
      moved = here + nudge;
      slope[k] = height();
      moved = here - nudge;
      slope[k] = (slope[k] - height()) / (2 * kNudge);
      moved = here;
    }
    return height();
  };
  Vector step(axes.size());
  descend(mean, step, low, high, std::clamp(100 / static_cast<int>(axes.size()), 4, 20));
  place(step);
  return legal(point);
}

bool Candidates::is_taken(ConstSpan point, const std::vector<ConstSpan>& taken) const {
  return std::ranges::any_of(taken, [&](ConstSpan other) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (std::abs(point[i] - other[i]) >
          (space_.axes()[i].kind() == Axis::Kind::kReal ? kSame * region_.reach[i] : 0))
        return false;
    }
    return true;
  });
}

bool Candidates::is_cut_off(ConstSpan point) const {
  const Vector& centre = region_.centre.point;
  return std::ranges::any_of(region_.failures, [&](ConstSpan failure) {
    double along = 0, square = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (!space_.axes()[i].numeric()) continue;
      along += (point[i] - centre[i]) * (failure[i] - centre[i]);
      square += (failure[i] - centre[i]) * (failure[i] - centre[i]);
    }
    return along > kFence * square;
  });
}

std::optional<Candidate> Candidates::best(const LossModel& model, double optimism,
                                          const std::vector<ConstSpan>& taken,
                                          const std::vector<ConstSpan>& leaders) {
  // Where failures come at random, the centre has its share of them too.
  const double tolerated = std::min(model.hazard(region_.centre.point) + 0.25, 0.45);
  std::optional<Candidate> best;
  double least = HUGE_VAL;
  const auto consider = [&](Candidate candidate) {
    const auto [mean, deviation] = model.surface().forecast(candidate.point);
    double score = mean - optimism * deviation;
    if (!(score < least)) return;
    if (!region_.heedless)
      score += kHazardCost * std::max(0.0, model.hazard(candidate.point) - tolerated);
    if (region_.guards != nullptr)
      score += kBreachCost * region_.guards->breach(candidate.point, region_.margin);
    if (score >= least || is_cut_off(candidate.point) || is_taken(candidate.point, taken)) return;
    least = score;
    best = std::move(candidate);
  };
  consider(region_.centre);
  consider(descended(model.surface()));
  for (const double size : {1.0, 0.5, 0.25, 0.1}) {
    const Vector from = best && size < 1 ? best->point : region_.centre.point;
    for (int draw = 0; draw < kDraws; ++draw) {
      if (draw % 4 != 0 || leaders.size() < 3) {
        const double shrink = std::pow(0.03, random_.uniform() * random_.uniform());
        consider(near(from, size * shrink, random_.uniform()));
        continue;
      }
      const ConstSpan a = leaders[random_.below(leaders.size())],
                      b = leaders[random_.below(leaders.size())];
      const double factor = size * random_.normal();
      Vector point = from;
      for (std::size_t i = 0; i < point.size(); ++i)
        point[i] += space_.axes()[i].numeric() ? factor * (a[i] - b[i]) : 0;
      consider(legal(std::move(point)));
    }
  }
  return best;
}

}  // namespace rotund::hybrid
