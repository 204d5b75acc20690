#include "robust/json.hpp"

#include "io/json.hpp"

namespace rotund {

std::string to_json(const FitSummary& summary) {
  constexpr std::size_t kHardestRows = 20;
  Json json{{"weights", summary.model.weights},   {"intercept", summary.model.intercept},
            {"objective", summary.objective},     {"gap", summary.gap},
            {"tolerance", summary.tolerance},     {"converged", summary.converged()},
            {"solver", summary.solver},           {"passes", summary.passes},
            {"rows", summary.row_weights.size()}, {"skipped_rows", summary.skipped_rows},
            {"features", summary.model.features}, {"classes", summary.model.classes},
            {"warnings", summary.warnings},       {"collapse", nullptr},
            {"hardest_rows", Json::array()}};
  if (summary.collapse) json["collapse"][summary.collapse->key] = summary.collapse->value;
  for (const std::size_t row : summary.hardest_rows(kHardestRows)) {
    json["hardest_rows"].push_back({{"row", row + 1}, {"weight", summary.row_weights[row]}});
  }
  return line_of(json);
}

}  // namespace rotund
