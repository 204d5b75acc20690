#include "tuning/space/space.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "numeric/borrowed.hpp"
#include "tuning/space/parameter_rules.hpp"
#include "tuning/space/values.hpp"

namespace rotund {
namespace {

SharedParameters checked(std::vector<Parameter> parameters) {
  std::ranges::for_each(parameters, check_parameter);
  return std::make_shared<const std::vector<Parameter>>(std::move(parameters));
}

/// How far the set reaches along one of its axes, or a bound on that.
double extent_of(const Geometry& set, std::size_t axis) {
  constexpr std::size_t kMostMeasured = 1000;  // each takes a pass over all
  if (set.dimension() > kMostMeasured && set.constants().outer_radius)
    return *set.constants().outer_radius;
  Vector direction(set.dimension());
  direction[axis] = 1;
  return set.support(direction, {});
}

std::string listed_choices(const Parameter& parameter) {
  std::vector<std::string> texts;
  texts.reserve(parameter.choices.size());
  for (const Value& choice : parameter.choices) texts.push_back(text_of(choice));
  return texts.empty() ? "a finite number" : "one of " + excerpt(joined(texts), 200);
}

}  // namespace

bool same(ConstSpan a, ConstSpan b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

Space::Space(std::vector<Parameter> parameters, const std::vector<std::string>& constraints,
             GeometryPtr set)
    : parameters_(checked(std::move(parameters))),
      set_(std::move(set)),
      dependencies_(*parameters_) {
  if (set_ && !set_->symmetric()) {
    refuse(
        "named parameters centre the set on today's values, so it must be symmetric and have no "
        "shift");
  }
  for (const Parameter& parameter : *parameters_) {
    if (!places_.emplace(parameter.name, size()).second)
      refuse("two parameters are called {}", excerpt(parameter.name));
    const double extent = parameter.radius != 0 ? extent_of(*set_, in_set_.size()) : 0;
    if (parameter.radius != 0) in_set_.push_back(size());
    const Axis& axis = axes_.emplace_back(parameter, extent);
    usual_point_.push_back(axis.coordinate_of(axis.usual()));
  }
  if (constraints.size() > limits::kConstraints)
    refuse("the space is past the limit of {} constraints", readable(limits::kConstraints));
  for (const std::string& text : constraints)
    std::ranges::move(parse_constraint(text, *parameters_), std::back_inserter(constraints_));
  for (const Constraint& constraint : constraints_) {
    for (const auto [axis, factor] : constraint.terms) {
      const Parameter& parameter = (*parameters_)[axis];
      if (std::ranges::none_of(parameter.choices, [](const Value& choice) {
            return std::holds_alternative<std::string>(choice);
          }))
        continue;
      refuse("the constraint '{}' names {}, whose choices are not numbers",
             excerpt(constraint.text, 200), excerpt(parameter.name));
    }
  }
  find_start();
}

void Space::find_start() {
  constexpr int kTries = 2000;
  for (const Axis& axis : axes_) start_.push_back(axis.usual());
  dependencies_.apply(start_);
  const std::optional<std::string> fault = fault_of(start_);
  if (!fault) return;
  // Only the parameters that have no value today may move.
  std::vector<Axis> held = axes_;
  for (std::size_t i = 0; i < size(); ++i) {
    if ((*parameters_)[i].has_value) held[i].hold();
  }
  axes_.swap(held);
  Random random(0, 0, Purpose::kCheck);
  Vector point(size());
  encode(start_, point);
  bool found = false;
  for (int tries = 0; tries < kTries && !(found = try_decode(point, start_, nullptr)); ++tries) {
    for (std::size_t i = 0; i < size(); ++i)
      point[i] = axes_[i].numeric() ? random.uniform()
                                    : static_cast<double>(random.below(axes_[i].levels()));
  }
  axes_.swap(held);
  if (!found)
    refuse("no legal start was found, as {}; give values that keep every constraint", *fault);
}

void Space::encode(ConstSpan settings, Span point) const {
  for (std::size_t i = 0; i < size(); ++i)
    point[i] = std::isnan(settings[i]) ? usual_point_[i] : axes_[i].coordinate_of(settings[i]);
}

double Space::offset_of(std::size_t axis, double setting) const {
  const Parameter& parameter = (*parameters_)[axis];
  if (std::isnan(setting)) return 0;
  return parameter.log ? std::log(setting / parameter.value) / std::log(parameter.radius)
                       : (setting - parameter.value) / parameter.radius;
}

std::optional<double> Space::reach(ConstSpan settings) const {
  if (!set_) return std::nullopt;
  Borrowed offsets(in_set_.size());
  for (std::size_t k = 0; k < in_set_.size(); ++k)
    offsets.span()[k] = offset_of(in_set_[k], settings[in_set_[k]]);
  return set_->gauge(offsets.span());
}

void Space::mark_active(ConstSpan point, std::vector<bool>& active) const {
  active.assign(size(), true);
  if (dependencies_.empty()) return;
  Borrowed settings(size());
  for (std::size_t i = 0; i < size(); ++i) settings.span()[i] = axes_[i].setting_at(point[i]);
  dependencies_.apply(settings.span());
  for (std::size_t i = 0; i < size(); ++i) active[i] = !std::isnan(settings.span()[i]);
}

void Space::confine(Span point) const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (axes_[i].numeric()) point[i] = std::clamp(point[i], 0.0, 1.0);
  }
  meet_constraints(point, false);
}

// Projections onto each in turn. Towards the set, the way is straight to its centre.
void Space::meet_constraints(Span point, bool reals_only) const {
  constexpr int kRounds = 60;
  if (!set_ && constraints_.empty()) return;
  thread_local std::vector<bool> active;
  mark_active(point, active);
  Borrowed numbers(size());
  bool moved = true;
  for (int round = 0; round < kRounds && std::exchange(moved, false); ++round) {
    for (const Constraint& constraint : constraints_) {
      const auto binds = [&](const Constraint::Term& term) { return active[term.axis]; };
      if (std::ranges::all_of(constraint.terms, binds) &&
          constraint.approach(axes_, point, reals_only))
        moved = true;
    }
    for (const std::size_t i : in_set_)
      numbers.span()[i] = active[i] ? axes_[i].number_at(point[i]) : std::nan("");
    const double outside = reach(numbers.span()).value_or(0);
    if (outside <= 1) continue;
    for (const std::size_t i : in_set_) {
      if (reals_only && axes_[i].discrete()) continue;
      point[i] = usual_point_[i] + (point[i] - usual_point_[i]) / (outside * (1 + 1e-13));
    }
    moved = moved || reals_only || !constraints_.empty();
  }
}

double Space::breach(ConstSpan settings) const {
  const double outside = reach(settings).value_or(0) - 1;
  double total = outside > 1e-13 ? outside : 0;
  for (const Constraint& constraint : constraints_) total += constraint.breach(axes_, settings);
  return total;
}

/// Takes the one step, or the one other choice, that mends the most.
bool Space::step_towards_legal(Span settings) const {
  double least = breach(settings), best = 0;
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < size(); ++i) {
    const double now = settings[i];
    if (std::isnan(now) || (!axes_[i].discrete() && axes_[i].kind() != Axis::Kind::kCategory))
      continue;
    for (const int steps : {-1, 1}) {
      settings[i] = axes_[i].stepped(now, steps);
      const double left = breach(settings);
      if (left < least) std::tie(least, best, chosen) = std::tuple(left, settings[i], i);
    }
    settings[i] = now;
  }
  if (chosen) settings[*chosen] = best;
  return chosen.has_value();
}

bool Space::try_decode(Span point, Span settings, Random* random) const {
  constexpr int kMostSteps = 30;
  const auto round_all = [&](Random* dither) {
    for (std::size_t i = 0; i < size(); ++i) {
      const bool dithers = dither != nullptr && axes_[i].discrete();
      settings[i] = axes_[i].setting_at(point[i], dithers ? dither->uniform() : 0.5);
    }
    dependencies_.apply(settings);
    return breach(settings) == 0;
  };
  const auto take_discrete = [&] {
    for (std::size_t i = 0; i < size(); ++i) {
      if (axes_[i].kind() != Axis::Kind::kReal && !std::isnan(settings[i]))
        point[i] = axes_[i].coordinate_of(settings[i]);
    }
  };
  confine(point);
  if (round_all(random)) return true;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const bool stepped = step_towards_legal(settings);
    take_discrete();
    if (!stepped) break;
    if (round_all(nullptr)) return true;
  }
  meet_constraints(point, true);
  return round_all(nullptr);
}

void Space::decode(ConstSpan point, ConstSpan anchor, Span settings, Random* random) const {
  constexpr int kHalvings = 5;
  Borrowed nearer(size());
  std::ranges::copy(point, nearer.span().begin());
  if (try_decode(nearer.span(), settings, random)) return;
  Vector home(size());
  encode(anchor, home);
  for (int halvings = 1; halvings <= kHalvings; ++halvings) {
    for (std::size_t i = 0; i < size(); ++i) {
      const double other = halvings < 3 ? point[i] : home[i];
      nearer.span()[i] =
          axes_[i].numeric() ? std::lerp(home[i], point[i], std::ldexp(1, -halvings)) : other;
    }
    if (try_decode(nearer.span(), settings, nullptr)) return;
  }
  std::ranges::copy(anchor, settings.begin());
}

std::optional<std::string> Space::fault_of(ConstSpan settings) const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (std::isnan(settings[i]) || axes_[i].admitted(settings[i]) == settings[i]) continue;
    return fmt::format(
        "{}={} is outside its bounds or its radius, or between its steps; the nearest is {}",
        excerpt((*parameters_)[i].name), settings[i],
        axes_[i].setting_at(std::fmax(axes_[i].coordinate_of(settings[i]), 0)));
  }
  for (const Constraint& constraint : constraints_) {
    if (constraint.breach(axes_, settings) > 0)
      return fmt::format("the settings break '{}'", excerpt(constraint.text, 200));
  }
  if (breach(settings) == 0) return std::nullopt;
  return fmt::format("the settings lie {:.3g} times as far out as their radii allow together",
                     *reach(settings));
}

Vector Space::settings_of(const NamedValues& values, bool partial) const {
  Vector settings(size());
  std::vector<bool> given(size());
  for (std::size_t i = 0; i < size(); ++i)
    settings[i] = std::isnan(start_[i]) ? axes_[i].usual() : start_[i];
  for (const auto& [name, value] : values) {
    const auto place = places_.find(name);
    if (place == places_.end()) refuse("'{}' is no parameter of the study", excerpt(name));
    const std::size_t i = place->second;
    if (given[i]) refuse("{} is given twice", excerpt(name));
    given[i] = true;
    const std::optional<double> setting = setting_of((*parameters_)[i], value);
    if (!setting)
      refuse("{}={} must be {}", excerpt(name), excerpt(text_of(value)),
             listed_choices((*parameters_)[i]));
    settings[i] = axes_[i].admitted(*setting).value_or(*setting);
  }
  dependencies_.apply(settings);
  for (std::size_t i = 0; i < size() && !partial; ++i) {
    if (!given[i] && !std::isnan(settings[i]) && axes_[i].kind() != Axis::Kind::kFixed)
      refuse("the settings need a value for {}", excerpt((*parameters_)[i].name));
  }
  if (const std::optional<std::string> fault = fault_of(settings)) refuse("{}", *fault);
  return settings;
}

std::optional<Vector> Space::carried_over(const SharedParameters& earlier,
                                          ConstSpan settings) const {
  Vector carried(size());
  for (std::size_t i = 0; i < size(); ++i) carried[i] = axes_[i].usual();
  for (std::size_t k = 0; k < settings.size(); ++k) {
    const auto place = places_.find(earlier ? (*earlier)[k].name : name_of({}, k));
    if (place == places_.end() || std::isnan(settings[k])) continue;
    const std::size_t i = place->second;
    const auto setting =
        setting_of((*parameters_)[i], earlier ? value_of((*earlier)[k], settings[k]) : settings[k]);
    if (!setting) return std::nullopt;
    carried[i] = axes_[i].admitted(*setting).value_or(*setting);
    // Far outside, a result says little about the inside.
    const bool near = axes_[i].numeric() ? std::abs(axes_[i].coordinate_of(carried[i]) - 0.5) <= 1.5
                                         : axes_[i].admitted(carried[i]).has_value();
    if (!near) return std::nullopt;
  }
  dependencies_.apply(carried);
  return carried;
}

bool Space::is_moved(ConstSpan settings, std::size_t axis) const {
  return (*parameters_)[axis].has_value && !std::isnan(settings[axis]) &&
         settings[axis] != axes_[axis].usual();
}

Vector Space::returned(ConstSpan settings, const std::vector<bool>& marked) const {
  Vector legal(settings.begin(), settings.end());
  const auto take_back = [&](std::size_t first, std::size_t end) {
    Vector next = legal;
    for (std::size_t i = 0; i < size(); ++i) {
      if (std::isnan(next[i]) || (i >= first && i < end && marked[i] && is_moved(next, i)))
        next[i] = axes_[i].usual();
    }
    dependencies_.apply(next);
    const bool allowed = breach(next) == 0;
    if (allowed) legal = std::move(next);
    return allowed;
  };
  if (std::ranges::find(marked, true) == marked.end() || take_back(0, size())) return legal;
  for (std::size_t i = 0; i < size(); ++i) {
    if (marked[i]) take_back(i, i + 1);
  }
  return legal;
}

std::vector<std::string> Space::at_bounds(ConstSpan settings) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < size(); ++i) {
    const Parameter& parameter = (*parameters_)[i];
    if (!axes_[i].numeric()) continue;
    const auto presses = [&](std::optional<double> bound) {
      const double room = std::abs(settings[i] - bound.value_or(std::nan("")));
      return room == 0 || room < step_of(parameter) * (1 - 1e-9);
    };
    if (presses(parameter.min) || presses(parameter.max)) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace rotund
