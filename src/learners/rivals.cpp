#include "learners/rivals.hpp"

namespace rotund {

std::function<Bounds(const Conditions&)> textbook_bound(double value, double horizon, bool textbook,
                                                        std::string unmet) {
  return [=, unmet = std::move(unmet)](const Conditions& conditions) {
    Bounds bounds;
    if (!unmet.empty()) bounds.unmet.push_back(unmet);
    if (conditions.noise > 0) bounds.unmet.emplace_back("the observations are noisy");
    if (!textbook || static_cast<double>(conditions.rounds) != horizon) {
      bounds.unmet.emplace_back("the tuning is not the textbook's for this horizon");
    }
    if (bounds.unmet.empty()) bounds.published = value;
    return bounds;
  };
}

}  // namespace rotund
