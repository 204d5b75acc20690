#include "tuning/evidence_charts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "tuning/space/values.hpp"

namespace rotund {
namespace {

std::optional<Chart> gain_chart(std::string title, const std::vector<GainPoint>& points) {
  Series gain{.name = "gain, with its 95% band"};
  // The first bands are so wide that they would flatten the rest.
  const double widest = points.empty() ? 0
                                       : 6 * std::max(points.back().high - points.back().low,
                                                      std::abs(points.back().gain));
  for (const GainPoint& point : points) {
    if (!std::isfinite(point.high - point.low) || point.high - point.low > widest) continue;
    gain.x.push_back(point.id);
    gain.y.push_back(point.gain);
    gain.low.push_back(point.low);
    gain.high.push_back(point.high);
  }
  if (gain.x.size() < 2) return std::nullopt;
  const Series today =
      level_line("today's settings", 0, gain.x.front(), gain.x.back(), Series::kGrey);
  return Chart{std::move(title), "ask", "gain", {gain, today}};
}

Chart share_chart(const std::vector<GainPoint>& points) {
  Series share{.name = "tuned"};
  GainPoint last;
  for (const GainPoint& point : points) {
    if (point.asks - last.asks < 20) continue;
    share.x.push_back(point.id);
    share.y.push_back(100 * (point.tuned - last.tuned) / (point.asks - last.asks));
    last = point;
  }
  return {.title = "Share of the asks that were tuned",
          .x_label = "ask",
          .y_label = "%",
          .series = {share},
          .small = true};
}

/// The settings at which to show an axis: all of its choices, or some within what was measured.
Vector settings_along(const Influence& influence, std::size_t i) {
  constexpr int kSteps = 24;
  const Axis& axis = influence.space().axes()[i];
  const auto [low, high] = influence.span(i);
  Vector settings;
  for (std::size_t k = 0; axis.kind() == Axis::Kind::kCategory && k < axis.levels(); ++k)
    settings.push_back(static_cast<double>(k));
  for (int k = 0; axis.numeric() && k <= kSteps; ++k)
    settings.push_back(axis.setting_at(std::lerp(low, high, static_cast<double>(k) / kSteps)));
  settings.erase(std::ranges::unique(settings).begin(), settings.end());
  return settings;
}

}  // namespace

Series level_line(std::string name, double height, double from, double to, int colour) {
  return {.name = std::move(name),
          .x = {from, to},
          .y = {height, height},
          .style = Series::Style::kDashed,
          .colour = colour};
}

double height_of(const std::vector<Parameter>& parameters, std::size_t coordinate, double setting) {
  if (parameters.empty() || std::isnan(setting)) return setting;
  return number_in(value_of(parameters[coordinate], setting)).value_or(setting);
}

std::string choices_label(const std::vector<Parameter>& parameters, std::size_t coordinate) {
  std::vector<std::string> labels;
  for (std::size_t k = 0; !parameters.empty() && k < parameters[coordinate].choices.size(); ++k) {
    const Value& choice = parameters[coordinate].choices[k];
    if (!number_in(choice)) labels.push_back(fmt::format("{} {}", k, text_of(choice)));
  }
  return excerpt(joined(labels));
}

std::vector<Chart> gain_charts(const StudyEngine& engine) {
  std::vector<Chart> charts;
  const Safety* safety = engine.safety();
  if (safety == nullptr) return charts;
  if (auto chart = gain_chart("The confirmation: the new settings against today's",
                              safety->confirmation().comparison().timeline()))
    charts.push_back(*std::move(chart));
  if (engine.definition().control() == 0) return charts;
  const std::vector<GainPoint> points = safety->so_far().timeline();
  if (auto chart = gain_chart("Everything played so far, an ask, against today's settings", points))
    charts.push_back(*std::move(chart));
  if (Chart chart = share_chart(points); chart.series[0].x.size() > 1)
    charts.push_back(std::move(chart));
  return charts;
}

std::vector<Chart> effect_charts(const StudyEngine& engine, const StudyStatus& status) {
  const Influence* influence = engine.influence();
  if (influence == nullptr) return {};
  const Influence::View view(*influence);
  const Space& space = influence->space();
  const std::vector<Parameter>& parameters = *space.parameters();
  std::vector<Chart> charts;
  Vector recommended(space.size());
  space.encode(status.recommendation, recommended);
  for (std::size_t i = 0; i < space.size() && view.stands(); ++i) {
    const Axis& axis = space.axes()[i];
    Vector from = recommended, to = recommended;
    from[i] = axis.coordinate_of(axis.usual());
    Series gain{.name = "gain",
                .style = axis.kind() == Axis::Kind::kReal ? Series::Style::kLine
                                                          : Series::Style::kMarkedLine};
    for (const double setting : settings_along(*influence, i)) {
      to[i] = axis.coordinate_of(setting);
      const auto [change, error] = view.change(from, to);
      if (error > 1e3 * view.noise()) continue;  // it was never tried
      gain.x.push_back(height_of(parameters, i, setting));
      gain.y.push_back(-change);
      gain.low.push_back(-change - 2 * error);
      gain.high.push_back(-change + 2 * error);
    }
    if (gain.x.size() < 2) continue;
    const double at = height_of(parameters, i, status.recommendation[i]);
    const Series chosen{.name = "recommended",
                        .x = {at, at},
                        .y = {std::ranges::min(gain.low), std::ranges::max(gain.high)},
                        .style = Series::Style::kDashed,
                        .colour = 1};
    const auto lists = [&](const std::vector<std::string>& names) {
      return std::ranges::find(names, parameters[i].name) != names.end();
    };
    const char* finding = lists(status.matter) ? "matters"
                          : lists(status.idle) ? "no evidence that it matters"
                                               : "too early to say";
    charts.push_back({.title = fmt::format("{}: {}", parameters[i].name, finding),
                      .x_label = choices_label(parameters, i),
                      .y_label = "gain",
                      .series = {gain, chosen},
                      .small = true});
  }
  return charts;
}

}  // namespace rotund
