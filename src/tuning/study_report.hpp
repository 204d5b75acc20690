#pragma once

#include <map>

#include "tuning/evidence_charts.hpp"

namespace rotund {

/// Gathers a study's asks into a fixed number of stretches, so that any history fits in a page.
class StudyReport {
 public:
  /// Within a transaction.
  explicit StudyReport(StudyEngine& engine);

  void add(const PastAsk& ask);
  std::string html(const std::string& name) const;

 private:
  using Track = std::vector<Moments>;
  struct Tally {
    std::int64_t asks = 0, failed = 0, lost = 0;

    void add(const PastAsk& ask);
  };

  void track(std::size_t coordinate, std::size_t stretch, double setting);
  void write_guards(Page& page) const;
  void write_failures(Page& page) const;
  void write_history(Page& page) const;

  Definition definition_;
  StudyStatus status_;
  std::vector<Chart> gains_, effects_;
  std::int64_t asks_per_stretch_;
  /// For the loss and then for each charted parameter: its values in each stretch.
  std::vector<Track> tracks_;
  std::map<std::string, Track> guards_;
  /// Of controls and of the other asks, and by worker.
  Tally controls_, tuned_;
  std::map<std::string, Tally> workers_;
  std::deque<PastAsk> latest_failures_;
};

}  // namespace rotund
