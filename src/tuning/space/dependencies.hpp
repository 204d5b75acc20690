#pragma once

#include "numeric/kernels.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// Which parameters are in an ask, given the others.
class Dependencies {
 public:
  /// Refuses a condition that could never hold, or that goes round in a circle.
  explicit Dependencies(const std::vector<Parameter>& parameters);

  bool empty() const { return rules_.empty(); }
  /// Sets to NaN each setting whose conditions do not hold.
  void apply(Span settings) const;

 private:
  struct Rule {
    std::size_t child, parent;
    Vector settings;
  };
  /// A parent's own rules come before those that name it.
  std::vector<Rule> rules_;
};

}  // namespace rotund
