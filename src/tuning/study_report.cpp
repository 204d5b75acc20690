#include "tuning/study_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "page/page.hpp"
#include "tuning/space/values.hpp"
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

std::string choices_label(const std::vector<Parameter>& parameters, std::size_t coordinate) {
  std::vector<std::string> labels;
  for (std::size_t k = 0; !parameters.empty() && k < parameters[coordinate].choices.size(); ++k) {
    const Value& choice = parameters[coordinate].choices[k];
    if (!number_in(choice)) labels.push_back(fmt::format("{} {}", k, text_of(choice)));
  }
  return excerpt(joined(labels));
}

}  // namespace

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
  if (ask.id >= definition_.first_id && ask.action.size() == definition_.dimension) {
    for (std::size_t i = 0; i + 1 < tracks_.size(); ++i) track(i, stretch, ask.action[i]);
    return;
  }
  const std::vector<Parameter>& parameters = definition_.options.parameters;
  for (const auto& [name, value] : ask.parameters()) {
    const auto i = static_cast<std::size_t>(std::ranges::find(parameters, name, &Parameter::name) -
                                            parameters.begin());
    if (i < parameters.size() && i + 1 < tracks_.size())
      track(i, stretch, setting_of(parameters[i], value).value_or(std::nan("")));
  }
}

/// A choice is charted as its number, or else as its place in the list.
double StudyReport::height_of(std::size_t coordinate, double setting) const {
  const std::vector<Parameter>& parameters = definition_.options.parameters;
  if (parameters.empty() || std::isnan(setting)) return setting;
  return number_in(value_of(parameters[coordinate], setting)).value_or(setting);
}

void StudyReport::track(std::size_t coordinate, std::size_t stretch, double setting) {
  if (!std::isnan(setting)) tracks_[coordinate + 1][stretch].add(height_of(coordinate, setting));
}

std::string StudyReport::html(const std::string& name) const {
  Page page("rotund study " + name);
  page.paragraph(study_counts(definition_, status_));
  for (const std::string& verdict : study_verdicts(status_)) page.paragraph(verdict);
  page.table(study_table(status_));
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
    const double best = height_of(i, status_.recommendation[i]);
    const Series recommended{.name = "recommended",
                             .x = {0, static_cast<double>(status_.asked)},
                             .y = {best, best},
                             .style = Series::Style::kDashed,
                             .colour = 1};
    page.chart({.title = name_of(definition_.options.parameters, i),
                .x_label = "ask",
                .y_label = choices_label(definition_.options.parameters, i),
                .series = {series_of(tracks_[i + 1], asks_per_stretch_, "asked"), recommended},
                .small = true});
  }
  return page.html();
}

}  // namespace rotund
