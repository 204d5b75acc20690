// The four kinds of step among which ModelSearch chooses, and the models that they follow.
#include <algorithm>
#include <ranges>

#include "numeric/statistics.hpp"
#include "tuning/tuners/hybrid/model_search.hpp"

namespace rotund::hybrid {
namespace {

// A fit costs the cube of these numbers of sites.
constexpr std::size_t kWideWindow = 130;
constexpr double kCloseWindow = 60;
constexpr double kRoamingChance = 0.4, kCashingChance = 0.4;
constexpr std::size_t kLeaders = 8;
constexpr double kAdviceMargin = 1.5;  // deviations within a guard

void anticipate(Surface& surface, const Survey& survey) {
  for (const Site& site : survey.sites()) {
    if (site.open > 0) surface.anticipate(site.point);
  }
  for (const Site& site : std::views::reverse(survey.sites())) {
    if (site.open == 0 && site.losses.empty()) surface.anticipate(site.point);
  }
}

}  // namespace

Candidate ModelSearch::blind_step(const Survey& survey) {
  constexpr int kTries = 40;
  Region region{survey.ranked().empty() ? Candidate{space_.start(), start_}
                                        : candidate_at(*survey.ranked().front())};
  double radius = trust_.thrifty() ? 0.02 : 0.2;
  // Out from a start that fails, and in towards one that works among failures.
  const double missing = readings_.closed() - static_cast<double>(survey.ranked().size());
  radius *= survey.ranked().empty() ? std::pow(1.5, std::min(missing, 20.0))
                                    : std::pow(0.8, std::clamp(missing - 1, 0.0, 10.0));
  const std::vector<ConstSpan> taken = survey.taken(true);
  for (int tries = 0; tries < kTries; ++tries, radius *= 1.1) {
    radius = std::min(radius, Trust::kEverywhere);
    region.reach.assign(space_.size(), 2 * radius);
    region.switching = 2 * radius;
    Candidate next = Candidates(space_, region, random_).near(region.centre.point, 0.5, 1);
    if (std::ranges::none_of(
            taken, [&](ConstSpan point) { return std::ranges::equal(point, next.point); }))
      return next;
  }
  return region.centre;
}

/// Between points that have worked.
Candidate ModelSearch::safe_step(const Survey& survey) {
  const std::vector<ConstSpan> leaders = survey.leaders(6);
  Candidate next = candidate_at(*survey.ranked().front());
  for (int blends = 0; blends < 2; ++blends) {
    const ConstSpan other = leaders[random_.below(leaders.size())];
    const double share = random_.uniform() / 2;
    for (std::size_t i = 0; i < other.size(); ++i)
      next.point[i] += space_.axes()[i].numeric() ? share * (other[i] - next.point[i]) : 0;
  }
  space_.decode(next.point, survey.ranked().front()->settings, next.settings);
  return next;
}

/// While failures are frequent, no step goes far towards a recent one.
Region ModelSearch::region_about(Candidate centre, const Survey& survey) const {
  const std::size_t fences =
      trust_.failures_are_frequent() ? static_cast<std::size_t>(axes_) + 2 : 0;
  return {.centre = std::move(centre),
          .failures = survey.failures(fences),
          .heedless = trust_.failures_come_by_chance()};
}

/// In the wide model's lengths.
double ModelSearch::distance(ConstSpan a, ConstSpan b) const {
  constexpr double kBetweenChoices = 0.7;
  const Vector& shape = wide_[0].shapes[wide_[0].warp];
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double apart = space_.axes()[i].numeric() || a[i] == b[i] ? a[i] - b[i] : kBetweenChoices;
    if (apart != 0) total += apart * apart * std::exp(-2 * shape[i]);
  }
  return std::sqrt(total);
}

ModelSearch::Models ModelSearch::wide_models(const Survey& survey,
                                             std::vector<Beliefs>& beliefs) const {
  const auto staleness = [&](const Site& site) {
    // Without noise, the close steps' cluster tells the wide model little.
    if (survey.quiet()) return 1 - site.time + (distance(site.point, centre_) < 0.02 ? 1 : 0);
    if (std::ranges::equal(site.point, start_)) return 0.0;
    // Under noise only the far sites show the curvature, so it is the cluster that is thinned.
    return (1.01 - site.time) / (0.02 + distance(site.point, centre_)) /
           (static_cast<double>(site.losses.size()) + site.missing);
  };
  const bool refit = readings_.closed() >= beliefs[0].due;
  if (refit)  // when the results have grown by a seventh
    beliefs[0].due = readings_.closed() + 1 + std::floor(std::min(readings_.closed(), 300.0) / 7);
  return {{&space_, survey.quiet() ? centre_ : start_, 1, !survey.quiet()},
          survey.window(kWideWindow, staleness),
          beliefs,
          refit};
}

/// Under noise: the least pessimistic of the points tried, and then downhill from there.
Candidate ModelSearch::least_pessimistic(const Survey& survey, Models& models) const {
  LossModel& model = models.loss;
  Surface& surface = model.surface();
  surface.set_base(start_);
  const double noise_share = std::min(1.0, surface.noise_variance());
  const double doubt = (trust_.thrifty() ? 0.3 : 0) + noise_share * std::sqrt(axes_) / 4;
  const auto pessimism = [&](ConstSpan point, double margin) {
    const auto [mean, deviation] = surface.forecast(point);
    // Today's settings are in use, so they have the benefit of the doubt.
    if (std::ranges::equal(point, start_)) margin = -1;
    return mean + doubt * deviation + kBreachCost * models.guards.breach(point, margin);
  };
  const auto best_site = [&](double margin) {
    const Site* best = nullptr;
    double least = HUGE_VAL;
    for (const Site* site : survey.ranked()) {
      if (!model.has_seen(*site)) continue;
      const double value = pessimism(site->point, margin);
      if (best == nullptr || value < least) std::tie(best, least) = std::pair(site, value);
    }
    return candidate_at(*best);
  };
  Candidate centre = best_site(kAdviceMargin);
  if (model.has_hazards() && !trust_.failures_come_by_chance()) return centre;
  const auto descend_from = [&](Candidate start, double margin) {
    const Region region{.centre = std::move(start),
                        .reach = Vector(space_.size(), std::max(trust_.wide_radius(), 0.01) * 0.3),
                        .guards = &models.guards,
                        .margin = margin};
    Random unused(0);
    Candidate lower = Candidates(space_, region, unused).descended(surface);
    if (pessimism(lower.point, kAdviceMargin) < pessimism(centre.point, kAdviceMargin))
      centre = std::move(lower);
  };
  descend_from(centre, kAdviceMargin);
  // The points tried may crowd on a guard's limit, with none just within it.
  if (!models.guards.empty()) descend_from(best_site(0), 1.3 * kAdviceMargin);
  return centre;
}

std::vector<Conviction> ModelSearch::convictions(LossModel& model, Vector centre) const {
  Surface& surface = model.surface();
  surface.set_base(centre);
  const double level = surface.mean(centre);
  const auto against = [&](ConstSpan point) {
    const auto [mean, deviation] = surface.forecast(point);
    return Conviction{model.loss_of(mean) - model.loss_of(level),
                      deviation > 0 ? (mean - level) / deviation : 0};
  };
  std::vector<Conviction> all(centre.size());
  for (std::size_t i = 0; i < centre.size(); ++i) {
    if (centre[i] == start_[i]) continue;
    const double own = std::exchange(centre[i], start_[i]);
    all[i] = against(centre);
    centre[i] = own;
  }
  all.push_back(against(start_));
  return all;
}

/// Where a few parameters bring nearly all of the gain, the others go back to today's values. The
/// search goes on from there, so one that was wrongly sent back can show it.
Candidate ModelSearch::find_centre(const Survey& survey, Models& models) const {
  if (survey.quiet()) return candidate_at(*survey.ranked().front());
  Candidate centre = least_pessimistic(survey, models);
  const std::vector<Conviction> each = convictions(models.loss, centre.point);
  const Conviction whole = each.back();
  Moments strong;
  for (const Conviction& one : std::span(each).first(space_.size())) {
    if (one.deviations > 2.5) strong.add(one.cost);
  }
  if (strong.count == 0 || whole.deviations < 5 ||
      (models.loss.has_hazards() && !trust_.failures_come_by_chance()))
    return centre;
  std::vector<bool> weak(space_.size());
  for (std::size_t i = 0; i < weak.size(); ++i)
    weak[i] = each[i].deviations < 2 && each[i].cost < 0.15 * strong.mean;
  Candidate plain{space_.returned(centre.settings, weak), Vector(space_.size())};
  space_.encode(plain.settings, plain.point);
  const auto loss_at = [&](ConstSpan point) {
    return models.loss.loss_of(models.loss.surface().mean(point));
  };
  const bool cheap = loss_at(plain.point) - loss_at(centre.point) < 0.1 * whole.cost;
  return cheap && models.guards.breach(plain.point, kAdviceMargin) == 0 ? plain : centre;
}

/// A step may cost about the noise and the gain so far. Where costs count, that fades as 1/√t.
StepNote ModelSearch::wide_note(const Survey& survey, const LossModel& model) const {
  const Surface& surface = model.surface();
  StepNote note{Step::kWide, survey.ranked().front()->mean()};
  double start_loss = survey.first_loss();
  if (!survey.quiet()) {
    const double level = surface.mean(centre_);
    note.reference = model.loss_of(level);
    note.noise = model.loss_of(level + std::sqrt(surface.noise_variance())) - note.reference;
    start_loss = model.loss_of(surface.mean(start_));
  }
  const double gain = std::max(0.0, start_loss - note.reference);
  note.allowance = trust_.thrifty() ? (0.3 * axes_ * note.noise + 0.5 * std::sqrt(axes_) * gain) /
                                          std::sqrt(readings_.closed() + axes_)
                                    : 2 * note.noise + gain;
  return note;
}

std::optional<Candidate> ModelSearch::wide_step(const Outlook& outlook, const Survey& survey,
                                                StepNote& note) {
  Models models = wide_models(survey, wide_);
  LossModel& model = models.loss;
  Surface& surface = model.surface();
  Region region = region_about(find_centre(survey, models), survey);
  region.guards = &models.guards;
  region.margin = models.guards.empty() ? 0
                                        : (trust_.thrifty() ? 0.5 : 0) + (kept_guards_ ? 1 : 0) -
                                              1.5 * random_.uniform();
  const bool thrifty = trust_.thrifty(), roams = !thrifty && random_.uniform() < kRoamingChance;
  region.switching = roams ? Trust::kEverywhere : trust_.wide_radius();
  region.reach.assign(space_.size(), region.switching);
  centre_ = region.centre.point;
  anticipate(surface, survey);
  surface.set_base(centre_);
  // Under noise only a long step shows anything, the more so with many axes.
  const double noise_share = survey.quiet() ? 0 : std::min(1.0, surface.noise_variance());
  double optimism =
      (thrifty ? 0.85 : 1.9) * std::pow(axes_, noise_share / 2) * (0.5 + random_.uniform());
  if (survey.quiet() || thrifty) optimism *= time_to_explore(outlook);

  // Under a tolerance, it is the gains that pay for more steps.
  if (outlook.tolerance > 0 && random_.uniform() < kCashingChance) optimism = 0;

  note = wide_note(survey, model);
  note.allowance = std::max(note.allowance, 4 * outlook.tolerance);
  if (roams && !survey.quiet()) note.step = Step::kBlind;
  auto next = Candidates(space_, region, random_)
                  .best(model, optimism, survey.taken(survey.quiet()), survey.leaders(kLeaders));
  if (!has_numbers_) note.length = 1;
  for (std::size_t i = 0; next && i < space_.size(); ++i) {
    if (space_.axes()[i].numeric())
      note.length = std::max(note.length, std::abs(next->point[i] - centre_[i]));
  }
  return next;
}

/// Of a few more sites than a quadratic needs, on the scale at which they lie about the centre.
ModelSearch::Models ModelSearch::close_models(const Survey& survey) {
  const double count = std::min(1.2 * (axes_ + 1) * (axes_ + 2) / 2 + 5, kCloseWindow);
  const auto window = survey.window(static_cast<std::size_t>(count), [&](const Site& site) {
    return distance(site.point, centre_);
  });
  double squares = 0, terms = 0;
  for (const Site* site : window) {
    for (std::size_t i = 0; i < space_.size(); ++i) {
      if (!space_.axes()[i].numeric()) continue;
      squares += (site->point[i] - centre_[i]) * (site->point[i] - centre_[i]);
      terms += 1;
    }
  }
  const double unit =
      std::clamp(4 * std::sqrt(squares / terms), std::min(1.0, 2 * trust_.close_radius()), 1.0);
  const bool refit = readings_.closed() >= close_[0].due;
  if (refit) close_[0].due = readings_.closed() + std::ceil(static_cast<double>(window.size()) / 8);
  return {{&space_, centre_, unit}, window, close_, refit};
}

std::optional<Candidate> ModelSearch::close_step(const Outlook& outlook, const Survey& survey,
                                                 StepNote& note) {
  const Site& best = *survey.ranked().front();
  centre_.assign(best.point.begin(), best.point.end());
  Models models = close_models(survey);
  LossModel& model = models.loss;
  Surface& surface = model.surface();
  anticipate(surface, survey);
  surface.set_base(centre_);

  double log_usual = 0;
  for (std::size_t i = 0; i < space_.size(); ++i)
    log_usual += std::log(surface.length(i)) / static_cast<double>(space_.size());
  const double radius = trust_.close_radius();
  Region region = region_about(candidate_at(best), survey);
  region.guards = &models.guards;
  region.margin = kept_guards_ ? 0.5 : 0;
  for (std::size_t i = 0; i < space_.size(); ++i)
    region.reach.push_back(radius * std::clamp(surface.length(i) / std::exp(log_usual), 0.3, 3.0));
  // The asks of a batch should not all go to the model's one lowest point.
  const double optimism = 0.3 * time_to_explore(outlook) + (survey.open() > 0 ? 0.7 : 0);
  auto next = Candidates(space_, region, random_)
                  .best(model, optimism, survey.taken(true), survey.leaders(kLeaders));
  note = {Step::kClose, best.mean(), survey.first_loss() - best.mean()};
  for (std::size_t i = 0; next && i < space_.size(); ++i)
    note.length =
        std::max(note.length, radius * std::abs(next->point[i] - centre_[i]) / region.reach[i]);
  if (!next) trust_.note_no_close_step();
  return next;
}

}  // namespace rotund::hybrid
