#pragma once

#include "page/page.hpp"
#include "tuning/engine/engine.hpp"

// The charts that come from a study's state, and so cost the same however long its history is.
namespace rotund {

/// The confirmation's gain and that of everything played, with their bands, and the share of tuned
/// asks, as far as the study has them.
std::vector<Chart> gain_charts(const StudyEngine& engine);

/// For each parameter, the gain against its value while the others are as recommended.
std::vector<Chart> effect_charts(const StudyEngine& engine, const StudyStatus& status);

/// A choice is charted as its number, or else as its place in the list.
double height_of(const std::vector<Parameter>& parameters, std::size_t coordinate, double setting);
/// The key to those places.
std::string choices_label(const std::vector<Parameter>& parameters, std::size_t coordinate);

/// A dashed line across a chart.
Series level_line(std::string name, double height, double from, double to, int colour);

}  // namespace rotund
