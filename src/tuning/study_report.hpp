#pragma once

#include "numeric/statistics.hpp"
#include "tuning/engine/definition.hpp"

namespace rotund {

/// Gathers a study's asks into a fixed number of stretches, so that any history fits in a page.
class StudyReport {
 public:
  /// Both must outlive it.
  StudyReport(const Definition& definition, const StudyStatus& status);

  void add(const PastAsk& ask);
  std::string html(const std::string& name) const;

 private:
  double height_of(std::size_t coordinate, double setting) const;
  void track(std::size_t coordinate, std::size_t stretch, double setting);

  const Definition& definition_;
  const StudyStatus& status_;
  std::int64_t asks_per_stretch_;
  /// For the loss and then for each charted parameter: its values in each stretch.
  std::vector<std::vector<Moments>> tracks_;
};

}  // namespace rotund
