#include "sets/set_kinds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/matrix_value.hpp"
#include "sets/affine.hpp"
#include "sets/elastic_net_ball.hpp"
#include "sets/ellipsoid.hpp"
#include "sets/group_ball.hpp"
#include "sets/lp_ball.hpp"
#include "sets/polytopes.hpp"
#include "sets/schatten_ball.hpp"
#include "sets/user_set.hpp"

namespace rotund {
namespace {

constexpr Range kExponent{1, std::numeric_limits<double>::infinity()};

/// A set's keys, with the tables that they led to.
struct SetRequest {
  /// Where `key` is left out, it is `derived` if that is not 0.
  std::size_t size(std::string_view key, std::size_t derived = 0) {
    if (!arguments.has(key) && derived != 0) arguments.spec().set(key, std::to_string(derived));
    return static_cast<std::size_t>(arguments.count(key, 1, limits::kDimension));
  }
  std::size_t n() { return size("n", dimension); }

  const Matrix& matrix(const std::string& key) {
    const bool places = key == "stretch" || key == "shift";
    const TableOptions options{
        .columns = !places && arguments.has("columns") ? arguments.text("columns") : "",
        .most_columns = key == "matrix" ? limits::kDenseDimension : 0};
    try {
      return tables[key] = read_matrix_value(arguments.label(key), arguments.text(key), options);
    } catch (const Error& error) {
      if (error.remedies().empty()) throw;
      const Remedy& first = error.remedies().front();
      if (places || first.option != "columns")
        refuse("{}. No flag applies to the file of {}=, so correct the file", error.cause(), key);
      refuse("{}. To leave columns of the file of {}= out, write columns=\"{}\" in the set",
             error.cause(), key, first.value.empty() ? "..." : first.value);
    }
  }

  /// A list of `count` numbers, or one for all. A count of 0 takes any number.
  Vector numbers(const std::string& key, std::size_t count, Range range) {
    const Matrix& table = matrix(key);
    if (std::min(table.rows, table.columns) > 1 ||
        (count != 0 && table.values.size() != 1 && table.values.size() != count)) {
      refuse("{} must be one number or a list of one for each coordinate, but has {} by {}",
             arguments.label(key), table.rows, table.columns);
    }
    for (const double value : table.values) range.check(arguments.label(key), value);
    return table.values.size() == 1 && count != 0 ? Vector(count, table.values[0]) : table.values;
  }

  Arguments arguments;
  /// Expected, or 0.
  std::size_t dimension;
  std::map<std::string, Matrix> tables;
};

GeometryPtr make_lp(SetRequest& request) {
  const std::size_t n = request.n();
  return std::make_shared<LpBall>(n, request.arguments.number("p", kExponent),
                                  request.arguments.number("radius", Range::size()));
}

Vector ellipsoid_axes(SetRequest& request) {
  if (request.arguments.has("axes"))
    return request.numbers("axes", request.dimension, Range::size());
  const double ratio = request.arguments.number("ratio", {1, 1e6});
  Vector axes(request.n(), 1);
  for (std::size_t i = 1; i < axes.size(); ++i) {
    axes[i] = std::pow(ratio, -static_cast<double>(i) / static_cast<double>(axes.size() - 1));
  }
  return axes;
}

GeometryPtr make_any_ellipsoid(SetRequest& request) {
  const Arguments& arguments = request.arguments;
  const std::vector<std::string> shapes{"matrix", "axes", "ratio"};
  if (std::ranges::count_if(shapes, [&](const std::string& key) { return arguments.has(key); }) !=
      1) {
    refuse("ellipsoid needs exactly one of matrix=, axes= and ratio=");
  }
  if (arguments.has("ratio") && arguments.has("columns"))
    refuse("ellipsoid: columns= goes with a file for matrix= or axes=");
  if (arguments.has("matrix")) {
    if (arguments.has("rotate")) refuse("ellipsoid: rotate= goes with axes= or ratio=");
    return make_ellipsoid(request.matrix("matrix"));
  }
  Vector axes = ellipsoid_axes(request);
  if (!arguments.has("rotate")) return make_diagonal_ellipsoid(std::move(axes));
  const auto seed = static_cast<std::uint64_t>(arguments.count("rotate", 0, limits::kRounds));
  return make_ellipsoid(rotated_ellipsoid_matrix(axes, seed));
}

GeometryPtr make_schatten(SetRequest& request) {
  const std::size_t n = request.dimension;
  const auto side = static_cast<std::size_t>(std::llround(std::sqrt(n)));
  const std::size_t square = side * side == n ? side : 0;
  const std::size_t rows =
      request.size("rows", request.arguments.has("cols") ? n / request.size("cols") : square);
  const std::size_t columns = request.size("cols", n / rows);
  check_count("schatten: the shorter side", static_cast<std::int64_t>(std::min(rows, columns)), 1,
              limits::kDenseDimension / 4);
  return std::make_shared<SchattenBall>(rows, columns, request.arguments.number("p", kExponent));
}

GeometryPtr make_group(SetRequest& request) {
  const std::size_t n = request.dimension;
  const std::size_t size =
      request.size("size", request.arguments.has("groups") ? n / request.size("groups") : 0);
  const std::size_t groups = request.size("groups", n / size);
  return std::make_shared<GroupBall>(groups, size, request.arguments.number("p", kExponent),
                                     request.arguments.number("inner", kExponent));
}

GeometryPtr make_elastic_net(SetRequest& request) {
  const std::size_t n = request.n();
  const double l1 = request.arguments.number("l1", {0, 1});
  if (l1 == 0 || l1 == 1) return std::make_shared<LpBall>(n, 2 - l1);
  return std::make_shared<ElasticNetBall>(n, l1);
}

GeometryPtr make_simplex(SetRequest& request) { return std::make_shared<Simplex>(request.n()); }

GeometryPtr make_finite(SetRequest& request) {
  const Matrix& actions = request.matrix("actions");
  Range{0, 1e100}.check("finite: the largest entry", max_abs(actions.values));
  return std::make_shared<FiniteSet>(actions);
}

struct SetEntry {
  Kind kind;
  GeometryPtr (*make)(SetRequest&);
};

SetEntry entry(Kind kind, GeometryPtr (*make)(SetRequest&)) {
  kind.keys.insert(kind.keys.begin(),
                   {"n", "", "the dimension, unless a table, parameters or other keys give it"});
  kind.keys.push_back(
      {"stretch", "", "multiplies the coordinates: a number, a list such as [1,2] or a file"});
  kind.keys.push_back({"shift", "", "is then added to them: a number, a list or a file"});
  return {std::move(kind), make};
}

const std::vector<SetEntry>& entries() {
  constexpr Key kP{"p", "2",
                   "the exponent, from 1 to inf; the set is curved strictly between them"};
  constexpr Key kColumns{"columns", "", "the file's columns to read, as for --columns"};
  static const std::vector<SetEntry> all{
      entry({"lp",
             "Vectors whose lp norm is at most the radius.",
             {kP, {"radius", "1", "the radius"}}},
            make_lp),
      entry({"ellipsoid",
             "Vectors with x'Ax <= 1. Give one of matrix, axes and ratio.",
             {{"matrix", "", "A, as a file or as rows such as [[2,1],[1,2]]"},
              {"axes", "", "the semi-axes, as a file or a list"},
              {"ratio", "", "semi-axes that fall geometrically from 1 to 1/ratio"},
              {"rotate", "", "a seed for turning the semi-axes at random"},
              kColumns}},
            make_any_ellipsoid),
      entry({"schatten",
             "Matrices, stored row by row, whose singular values have an lp norm of at most 1.",
             {{"rows", "", "the rows; the matrix is square if only n is known"},
              {"cols", "", "the columns"},
              kP}},
            make_schatten),
      entry({"group",
             "Vectors of equal consecutive groups whose inner norms have an lp norm of at most 1.",
             {{"groups", "", "the number of groups"},
              {"size", "", "the size of each"},
              kP,
              {"inner", "2", "the exponent within a group"}}},
            make_group),
      entry({"elastic-net",
             "Vectors with l1 |x|_1 + (1 - l1) |x|_2^2 <= 1: curved, but with corners.",
             {{"l1", "0.5", "the weight of the l1 norm, from 0 to 1"}}},
            make_elastic_net),
      entry({"simplex", "Probability vectors.", {}}, make_simplex),
      entry({"finite",
             "A list of actions.",
             {{"actions", "", "one a row, as a file or as [[1,0],[0,1]]"}, kColumns}},
            make_finite)};
  return all;
}

GeometryPtr placed(GeometryPtr set, SetRequest& request) {
  const bool stretched = request.arguments.has("stretch");
  const bool shifted = request.arguments.has("shift");
  if (!stretched && !shifted) return set;
  const std::size_t n = set->dimension();
  Vector stretch = stretched ? request.numbers("stretch", n, Range::size()) : Vector(n, 1);
  Vector shift = shifted ? request.numbers("shift", n, {-1e100, 1e100}) : Vector();
  return std::make_shared<Placed>(
      Frame{std::move(set), std::make_shared<AffineMap>(std::move(stretch), std::move(shift))});
}

std::string portable(const SetRequest& request, const Kind& kind, std::size_t dimension) {
  Spec spec(kind.name);
  spec.set("n", std::to_string(dimension));
  for (const Key& key : kind.keys) {
    const std::string name(key.name);
    if (request.tables.contains(name)) {
      spec.set(name, matrix_literal(request.tables.at(name)));
    } else if (name != "n" && name != "columns" &&
               (request.arguments.has(name) || !key.fallback.empty())) {
      const std::string text = request.arguments.text(name);
      const auto number = parse_number(text);
      spec.set(name, number ? exact(*number) : text);
    }
  }
  return spec.text();
}

BuiltSet build_named(std::string_view text, std::size_t dimension) {
  Spec spec(text);
  const SetEntry& found = find_kind(entries(), spec.kind(), "set");
  const auto request =
      std::make_shared<SetRequest>(SetRequest{{std::move(spec), found.kind}, dimension});
  if (request->arguments.has("n")) request->dimension = request->n();
  GeometryPtr geometry = placed(found.make(*request), *request);
  const std::size_t n = geometry->dimension();
  if (request->arguments.has("n") && request->dimension != 0 && n != request->dimension) {
    refuse("{}: n={}, but the other keys give {} dimensions", found.kind.name, request->dimension,
           n);
  }
  return {std::move(geometry), request->arguments.spec().brief(),
          [request, kind = &found.kind, n] { return portable(*request, *kind, n); }};
}

}  // namespace

BuiltSet build_set(const SetChoice& choice, std::optional<std::size_t> dimension,
                   std::string_view origin) {
  if (choice.empty()) refuse("no set was given; name one such as lp:n=10,p=2");
  BuiltSet built =
      choice.custom ? BuiltSet{as_geometry(choice.custom), "custom", [] { return std::string(); }}
                    : build_named(choice.spec, dimension.value_or(0));
  if (dimension && built.geometry->dimension() != *dimension) {
    refuse("the set {} has {} dimensions, but {} has {}", built.label, built.geometry->dimension(),
           origin, *dimension);
  }
  return built;
}

std::shared_ptr<const ActionSet> make_set(std::string_view spec) {
  return build_set(std::string(spec)).geometry;
}

std::vector<std::filesystem::path> files_named(std::string_view spec,
                                               const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  const Spec parsed(spec);
  for (const auto& [key, value] : parsed.pairs()) {
    if (is_path_value(value)) files.push_back(folder / value);
  }
  return files;
}

std::vector<Kind> set_kinds() { return kinds_of(entries()); }

}  // namespace rotund
