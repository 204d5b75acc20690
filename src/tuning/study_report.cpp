#include "tuning/study_report.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "io/files.hpp"
#include "page/page.hpp"
#include "tuning/space/space.hpp"
#include "tuning/study_wording.hpp"

namespace rotund {
namespace {

constexpr std::int64_t kStretches = 150;
constexpr std::size_t kMostCharts = 200;

Series series_of(const std::vector<Moments>& track, std::int64_t asks_per_stretch,
                 std::string name) {
  Series series{.name = std::move(name),
                .style = asks_per_stretch == 1 ? Series::Style::kPoints : Series::Style::kLine};
  for (std::size_t k = 0; k < track.size(); ++k) {
    if (track[k].count == 0) continue;
    const double spread = std::sqrt(track[k].squares / track[k].count);
    series.x.push_back(static_cast<double>(k) * static_cast<double>(asks_per_stretch));
    series.y.push_back(track[k].mean);
    if (asks_per_stretch == 1) continue;
    series.low.push_back(track[k].mean - spread);
    series.high.push_back(track[k].mean + spread);
  }
  return series;
}

}  // namespace

const char* name_of(Fate fate) {
  constexpr std::array kStates{"pending", "told", "abandoned", "expired"};
  return kStates.at(static_cast<std::size_t>(fate));
}

std::vector<std::string> history_columns(const Definition& definition) {
  const std::vector<std::string> own{"id", "state", "loss", "explore", "asked_at"};
  std::vector<std::string> columns = own;
  for (std::size_t i = 0; i < definition.dimension; ++i) {
    const std::string name = name_of(definition.options.parameters, i);
    columns.push_back(std::ranges::find(own, name) == own.end() ? name : "parameter " + name);
  }
  return columns;
}

std::string history_header(const Definition& definition) {
  std::vector<std::string> cells = history_columns(definition);
  for (std::string& cell : cells) cell = csv_text(cell);
  return joined(cells, ",") + "\n";
}

std::string history_row(const PastAsk& ask) {
  const auto seconds =
      static_cast<std::time_t>(ask.asked_at > 0 && ask.asked_at < 1e11 ? ask.asked_at : 0);
  std::string line = fmt::format("{},{},{},{},{:%Y-%m-%dT%H:%M:%S}Z", ask.id, name_of(ask.fate),
                                 csv_number(ask.loss), ask.explore, fmt::gmtime(seconds));
  for (const double value : ask.action) fmt::format_to(std::back_inserter(line), ",{}", value);
  return line + "\n";
}

StudyReport::StudyReport(const Definition& definition, const StudyStatus& status)
    : definition_(definition),
      status_(status),
      // Whole pairs and triples, so that opposite probes cancel in a stretch's mean.
      asks_per_stretch_(status.asked <= 2 * kStretches ? 1
                                                       : 6 * (1 + status.asked / (6 * kStretches))),
      tracks_(1 + std::min<std::size_t>(definition.dimension, kMostCharts),
              std::vector<Moments>(2 * kStretches)) {}

void StudyReport::add(const PastAsk& ask) {
  if (ask.id >= status_.asked) return;
  const auto stretch = static_cast<std::size_t>(ask.id / asks_per_stretch_);
  if (ask.loss) tracks_[0][stretch].add(*ask.loss);
  for (std::size_t k = 1; k < tracks_.size(); ++k) tracks_[k][stretch].add(ask.action[k - 1]);
}

std::string StudyReport::html(const std::string& name) const {
  Page page("rotund study " + name);
  page.paragraph(study_counts(definition_, status_));
  for (const std::string& verdict : study_verdicts(status_)) page.paragraph(verdict);
  page.table(study_table(definition_, status_));
  page.heading("Over time");
  if (asks_per_stretch_ > 1) {
    page.paragraph(fmt::format(
        "Each line is the mean of {} asks at a time, with a band of one standard deviation.",
        asks_per_stretch_));
  }
  page.chart({definition_.maximizes() ? "Reward" : "Loss",
              "ask",
              "",
              {series_of(tracks_[0], asks_per_stretch_, "told")}});
  for (std::size_t i = 0; i + 1 < tracks_.size(); ++i) {
    const double best = status_.recommendation[i];
    const Series recommended{.name = "recommended",
                             .x = {0, static_cast<double>(status_.asked)},
                             .y = {best, best},
                             .style = Series::Style::kDashed,
                             .colour = 1};
    page.chart({.title = name_of(definition_.options.parameters, i),
                .x_label = "ask",
                .series = {series_of(tracks_[i + 1], asks_per_stretch_, "asked"), recommended},
                .small = true});
  }
  return page.html();
}

}  // namespace rotund
