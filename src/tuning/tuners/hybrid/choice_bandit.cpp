#include "tuning/tuners/hybrid/choice_bandit.hpp"

#include <algorithm>

namespace rotund::hybrid {

ChoiceBandit::ChoiceBandit(const Space& space) {
  for (std::size_t i = 0; i < space.size(); ++i) {
    if (space.axes()[i].kind() != Axis::Kind::kCategory) continue;
    axes_.push_back(i);
    beliefs_.emplace_back(space.axes()[i].levels());
  }
  best_.resize(size());
}

void ChoiceBandit::begin(const Handover& handover) {
  unit_ = handover.noise;
  for (const auto& effects : handover.effects) {
    for (const Effect& effect : effects) unit_ = std::max(unit_, effect.deviation);
  }
  for (std::size_t k = 0; k < size(); ++k) {
    best_[k] = handover.centre.point[axes_[k]];
    if (handover.effects.empty() || unit_ == 0) continue;
    for (std::size_t choice = 0; choice < beliefs_[k].size(); ++choice) {
      const auto [mean, deviation] = handover.effects[axes_[k]][choice];
      const double own = std::clamp(mean / unit_, -1e6, 1e6),
                   spread = std::hypot(deviation / unit_, own * 0.4);
      beliefs_[k][choice] = {own, spread * spread + 1e-3};
    }
  }
}

void ChoiceBandit::write_best(Span point) const {
  for (std::size_t k = 0; k < size(); ++k) point[axes_[k]] = best_[k];
}

bool ChoiceBandit::fall_back_on(ConstSpan point) {
  for (std::size_t k = 0; k < size(); ++k) {
    Belief& best = beliefs_[k][static_cast<std::size_t>(best_[k])];
    const Belief other = beliefs_[k][static_cast<std::size_t>(point[axes_[k]])];
    if (best_[k] != point[axes_[k]])
      best.mean = other.mean + 2 * std::sqrt(best.variance + other.variance);
  }
  return elect();
}

void ChoiceBandit::write_noted(ConstSpan choices, Span point) const {
  for (std::size_t k = 0; k < size(); ++k) {
    if (!std::isnan(choices[k])) point[axes_[k]] = choices[k];
  }
}

void ChoiceBandit::write_draw(double boldness, Random& random, Span point) const {
  for (std::size_t k = 0; k < size(); ++k) {
    double least = HUGE_VAL;
    for (std::size_t choice = 0; choice < beliefs_[k].size(); ++choice) {
      const double draw = beliefs_[k][choice].mean +
                          boldness * std::sqrt(beliefs_[k][choice].variance) * random.normal();
      if (draw < least)
        std::tie(least, point[axes_[k]]) = std::pair(draw, static_cast<double>(choice));
    }
  }
}

void ChoiceBandit::note(ConstSpan settings, Vector& choices) const {
  for (const std::size_t axis : axes_) choices.push_back(settings[axis]);
}

bool ChoiceBandit::learn(ConstSpan first, ConstSpan second, double first_loss, double second_loss,
                         double noise) {
  constexpr double kClip = 3;
  std::vector<std::pair<Belief*, Belief*>> pairs;
  double expected = 0, variance = 0;
  for (std::size_t k = 0; k < size(); ++k) {
    if (!(std::abs(first[k] - second[k]) > 0)) continue;
    const auto [a, b] =
        pairs.emplace_back(&beliefs_[k][stored_index(first[k], beliefs_[k].size())],
                           &beliefs_[k][stored_index(second[k], beliefs_[k].size())]);
    expected += a->mean - b->mean;
    variance += a->variance + b->variance;
  }
  const double difference = first_loss - second_loss;
  if (unit_ == 0 && std::abs(difference) > 0) unit_ = std::abs(difference);
  if (pairs.empty()) return false;
  const double floor = unit_ > 0 ? std::min(noise / unit_, 1e6) : 0;
  const double total = variance + std::max(unexplained_, 2 * floor * floor),
               limit = kClip * std::sqrt(total);
  double surprise = unit_ > 0 ? difference / unit_ - expected : 0;
  if (std::isnan(difference)) surprise = std::isnan(first_loss) ? limit : -limit;
  surprise = std::clamp(surprise, -limit, limit);
  const double excess = surprise * surprise / total - 1;
  unexplained_ = std::clamp(unexplained_ * std::exp(excess / 20), 1e-12, 1e12);
  for (const auto& [a, b] : pairs) {
    a->mean += a->variance / total * surprise;
    b->mean -= b->variance / total * surprise;
    for (Belief* belief : {a, b}) belief->variance *= 1 - belief->variance / total;
  }
  duels_ += 1;
  fade(1);
  return elect();
}

// Effects shift as the other settings move, so old evidence fades.
void ChoiceBandit::fade(double duels) {
  const double growth = 1 + duels / (duels_ + 30);
  for (auto& beliefs : beliefs_) {
    for (Belief& belief : beliefs)
      belief.variance = std::clamp(belief.variance * growth, 1e-14, 1e12);
  }
}

bool ChoiceBandit::elect() {
  bool changed = false;
  for (std::size_t k = 0; k < size(); ++k) {
    const auto least = std::ranges::min_element(beliefs_[k], {}, &Belief::mean);
    if (least->mean >= beliefs_[k][static_cast<std::size_t>(best_[k])].mean) continue;
    best_[k] = static_cast<double>(least - beliefs_[k].begin());
    changed = true;
  }
  return changed;
}

void ChoiceBandit::archive(Archive& archive) {
  for (auto& beliefs : beliefs_) archive(beliefs);
  archive(best_, unit_, unexplained_, duels_);
  for (std::size_t k = 0; k < size(); ++k) stored_index(best_[k], beliefs_[k].size());
}

}  // namespace rotund::hybrid
