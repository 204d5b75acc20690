#include "rotund/services/model.hpp"

#include <cmath>
#include <set>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/json.hpp"
#include "robust/model_checks.hpp"
#include "robust/model_json.hpp"
#include "robust/problem/loss.hpp"

namespace rotund {
namespace {

constexpr std::string_view kKind = "rotund linear model";
constexpr int kFormat = 2;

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

Json json_of_columns(const std::vector<ModelColumn>& columns) {
  Json list = Json::array();
  for (const ModelColumn& column : columns) {
    Json& entry = list.emplace_back(Json{{"name", column.name}});
    if (!column.categories.empty()) entry["categories"] = column.categories;
    if (column.fill) entry["fill"] = *column.fill;
  }
  return list;
}

ModelColumn column_from(const Json& entry) {
  ModelColumn column{entry.at("name").get<std::string>(),
                     entry.value("categories", std::vector<std::string>())};
  if (entry.contains("fill")) column.fill = entry["fill"].get<double>();
  return column;
}

bool all_differ(const std::vector<std::string>& names) {
  return std::set<std::string_view>(names.begin(), names.end()).size() == names.size();
}

bool columns_fit(const LinearModel& model) {
  std::size_t features = 0;
  for (const ModelColumn& column : model.columns) {
    if (!std::isfinite(column.fill.value_or(0)) || !all_differ(column.categories) ||
        (column.fill && !column.categories.empty()))
      return false;
    features += column.feature_count();
  }
  return model.columns.empty() || features == model.feature_count();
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
              finite(model.intercept) && std::ranges::all_of(model.intercepts, finite),
          "it needs finite weights and an intercept");
  const std::size_t classes = model.classes.size();
  require(classifies ? classes >= 2 && all_differ(model.classes) : classes == 0,
          "a classifier has two classes or more, and a regression none");
  require(classes > 2 ? model.loss == "logistic" && model.intercepts.size() == classes &&
                            model.weights.size() % classes == 0
                      : model.intercepts.empty(),
          "more than two classes need the logistic loss, and weights and an intercept each");
  require(columns_fit(model), "its columns do not make its features");
  require(model.features.empty() || model.features.size() == model.feature_count(),
          "it must name every feature or none");
  require(model.first_index.value_or(0) == 0 || model.first_index == 1,
          "first_index must be 0 or 1");
}

void check_model_names(const LinearModel& model, const std::string& source) {
  try {
    std::ignore =
        Json{model.features, model.classes, model.group_columns, json_of_columns(model.columns)}
            .dump();
  } catch (const Json::type_error&) {
    refuse("{} has a name or a label that is not UTF-8 text; save the file in UTF-8", source);
  }
}

Json intercept_json(const LinearModel& model) {
  return model.intercepts.empty() ? Json(model.intercept) : Json(model.intercepts);
}

Json weights_json(const LinearModel& model) {
  if (model.intercepts.empty()) return model.weights;
  Json by_class = Json::array();
  const auto width = static_cast<std::ptrdiff_t>(model.feature_count());
  for (auto first = model.weights.begin(); first != model.weights.end(); first += width) {
    by_class.push_back(Vector(first, first + width));
  }
  return by_class;
}

void write_model(const LinearModel& model, const std::filesystem::path& path) {
  check_model(model, "the model");
  check_model_names(model, "the model");
  // A model that needs nothing newer keeps the format that earlier releases read.
  const bool plain =
      model.intercepts.empty() && model.columns.empty() && model.group_columns.empty();
  Json json{{"kind", kKind},
            {"format", plain ? 1 : kFormat},
            {"loss", model.loss},
            {"classes", model.classes},
            {"first_index", model.first_index ? Json(*model.first_index) : Json()},
            {"features", model.features},
            {"intercept", intercept_json(model)},
            {"weights", weights_json(model)}};
  if (!plain) {
    json["columns"] = json_of_columns(model.columns);
    json["group_columns"] = model.group_columns;
  }
  const std::string text = json.dump(1) + "\n";
  if (text.size() > limits::kModelBytes)
    refuse("the model is past the limit of {} MiB; shorten its names", limits::kModelBytes >> 20);
  write_file(path, text);
}

LinearModel read_model(const std::filesystem::path& path) {
  const std::string file = path.string();
  const Json json = parse(read_file(path, limits::kModelBytes), file);
  const auto read = [&](const char* name, const auto& take) {
    try {
      take(json.at(name));
    } catch (const Json::exception&) {
      refuse(ErrorCode::kDamaged,
             "{} is damaged: '{}' is missing or of the wrong type; fit the model again", file,
             name);
    }
  };
  const auto field = [&](const char* name, auto& value) {
    read(name, [&](const Json& found) { found.get_to(value); });
  };
  double format = 0;
  field("format", format);
  if (format != 1 && format != kFormat) {
    refuse("{} has format {}, and this release reads up to {}; upgrade rotund", file, format,
           kFormat);
  }
  LinearModel model;
  field("loss", model.loss);
  field("classes", model.classes);
  field("features", model.features);
  if (model.classes.size() <= 2) {
    field("intercept", model.intercept);
    field("weights", model.weights);
  } else {
    std::vector<Vector> by_class;
    field("intercept", model.intercepts);
    field("weights", by_class);
    const auto fits = [&](const Vector& row) { return row.size() == by_class[0].size(); };
    if (by_class.size() != model.classes.size() || !std::ranges::all_of(by_class, fits))
      by_class.clear();
    for (const Vector& row : by_class)
      model.weights.insert(model.weights.end(), row.begin(), row.end());
  }
  if (format > 1) {
    read("columns", [&](const Json& list) {
      std::ranges::transform(list.get_ref<const Json::array_t&>(),
                             std::back_inserter(model.columns), column_from);
    });
    field("group_columns", model.group_columns);
  }
  if (json.contains("first_index") && !json["first_index"].is_null()) {
    double first = 0;
    field("first_index", first);
    model.first_index = first == 0 || first == 1 ? static_cast<int>(first) : -1;
  }
  check_model(model, file);
  return model;
}

}  // namespace rotund
