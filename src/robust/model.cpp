#include "rotund/services/model.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/json.hpp"
#include "robust/model_checks.hpp"
#include "robust/problem/loss.hpp"

namespace rotund {
namespace {

constexpr std::string_view kKind = "rotund linear model";
constexpr int kFormat = 1;

Json parse(const std::string& text, const std::string& file) {
  // The kind comes first, so that a foreign file is not parsed and a cut one is still known.
  constexpr std::size_t kHead = 200;
  const bool marked = text.substr(0, kHead).find(kKind) != std::string::npos;
  auto [json, fault, byte] = marked || text.size() <= limits::kSettingsFileBytes
                                 ? parse_json(text, 2 * limits::kDimension + kHead)
                                 : ParsedJson();
  if (fault == JsonFault::kTooDeep)
    refuse(ErrorCode::kDamaged, "{} is damaged: it nests too deeply", file);
  if (fault == JsonFault::kTooLarge ||
      (json.contains("weights") && json["weights"].size() > limits::kDimension))
    refuse("{} is past the limit of {} features", file, readable(limits::kDimension));
  if (fault != JsonFault::kNone && marked) {
    refuse(ErrorCode::kDamaged, "{} is cut short or damaged; restore it, or fit the model again",
           file);
  }
  if (!json.is_object() || !json.contains("kind") || json["kind"] != kKind) {
    refuse("{} is not a model file; write one with: rotund fit TABLE --model FILE", file);
  }
  return std::move(json);
}

}  // namespace

void check_model(const LinearModel& model, const std::string& name) {
  const auto require = [&](bool sound, std::string_view rule) {
    if (!sound) refuse(ErrorCode::kDamaged, "{} is damaged: {}; fit the model again", name, rule);
  };
  const auto finite = [](double value) { return std::isfinite(value); };
  const std::optional<robust::Loss> loss = robust::Loss::find(model.loss);
  require(loss && loss->name() == model.loss, "its loss is unknown");
  const bool classifies = loss && loss->classifies();
  require(!model.weights.empty() && std::ranges::all_of(model.weights, finite) &&
              finite(model.intercept),
          "it needs finite weights and an intercept");
  require(classifies ? model.classes.size() == 2 && model.classes[0] != model.classes[1]
                     : model.classes.empty(),
          "a classifier has two classes, and a regression none");
  require(model.features.empty() || model.features.size() == model.weights.size(),
          "it must name every feature or none");
  require(model.first_index.value_or(0) == 0 || model.first_index == 1,
          "first_index must be 0 or 1");
}

void check_model_names(const LinearModel& model, const std::string& source) {
  try {
    std::ignore = Json{model.features, model.classes}.dump();
  } catch (const Json::type_error&) {
    refuse("{} has a name or a label that is not UTF-8 text; save the file in UTF-8", source);
  }
}

void write_model(const LinearModel& model, const std::filesystem::path& path) {
  check_model(model, "the model");
  check_model_names(model, "the model");
  const Json json{{"kind", kKind},
                  {"format", kFormat},
                  {"loss", model.loss},
                  {"classes", model.classes},
                  {"first_index", model.first_index ? Json(*model.first_index) : Json()},
                  {"features", model.features},
                  {"intercept", model.intercept},
                  {"weights", model.weights}};
  write_file(path, json.dump(1) + "\n");
}

LinearModel read_model(const std::filesystem::path& path) {
  const std::string file = path.string();
  const Json json = parse(read_file(path, limits::kModelBytes), file);
  const auto field = [&]<class T>(const char* name, T& value) {
    try {
      json.at(name).get_to(value);
    } catch (const Json::exception&) {
      refuse(ErrorCode::kDamaged,
             "{} is damaged: '{}' is missing or of the wrong type; fit the model again", file,
             name);
    }
  };
  double format = 0;
  field("format", format);
  if (format != kFormat) {
    refuse("{} has format {}, and this release reads format {}; upgrade rotund", file, format,
           kFormat);
  }
  LinearModel model;
  field("loss", model.loss);
  field("classes", model.classes);
  field("features", model.features);
  field("intercept", model.intercept);
  field("weights", model.weights);
  if (json.contains("first_index") && !json["first_index"].is_null()) {
    double first = 0;
    field("first_index", first);
    model.first_index = first == 0 || first == 1 ? static_cast<int>(first) : -1;
  }
  check_model(model, file);
  return model;
}

}  // namespace rotund
