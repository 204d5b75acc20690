#include "python_set.hpp"

#include <algorithm>

#include "convert.hpp"
#include "core/refuse.hpp"
#include "gil.hpp"

namespace rotund::python {
namespace {

thread_local int calls_under_way = 0;

SetConstants constants_of(const nb::dict& fields) {
  using Maybe = std::optional<double>;
  return {.probe_radius = field<Maybe>(fields, "probe_radius"),
          .q = field<double>(fields, "q"),
          .alpha = field<Maybe>(fields, "alpha"),
          .inner_radius = field<Maybe>(fields, "inner_radius"),
          .outer_radius = field<Maybe>(fields, "outer_radius"),
          .smooth = field<bool>(fields, "smooth"),
          .curved = field<bool>(fields, "curved")};
}

/// Any thread may call or destroy it. Python gets copies of the arguments, which it may keep.
class PythonSet final : public ActionSet {
 public:
  explicit PythonSet(nb::handle oracle)
      : ActionSet(nb::cast<std::size_t>(oracle.attr("dimension"))),
        constants_(constants_of(nb::cast<nb::dict>(oracle.attr("constants")))),
        support_(oracle.attr("support")),
        gauge_(oracle.attr("gauge")) {}

  ~PythonSet() override {
    const WithGil held;
    support_.reset();
    gauge_.reset();
  }

  double support(std::span<const double> direction, std::span<double> maximiser) const override {
    const Visit visit;
    const nb::object answer = call(support_, new_array(direction));
    const nb::object array = answer[1];
    const std::span<const double> best = numbers_of(array);
    if (best.size() != maximiser.size())
      refuse("the set's maximiser has {} numbers, not {}", best.size(), maximiser.size());
    std::ranges::copy(best, maximiser.begin());
    return nb::cast<double>(answer[0]);
  }

  std::optional<double> gauge(std::span<const double> point) const override {
    const Visit visit;
    return nb::cast<std::optional<double>>(call(gauge_, new_array(point)));
  }

  SetConstants constants() const override { return constants_; }

 private:
  struct Visit {
    Visit() { ++calls_under_way; }
    ~Visit() { --calls_under_way; }
    WithGil held;
  };

  SetConstants constants_;
  nb::object support_, gauge_;
};

}  // namespace

SetChoice set_of(nb::handle set) {
  if (set.is_none() || nb::isinstance<nb::str>(set)) return text_of(set);
  return std::make_shared<PythonSet>(set);
}

bool inside_python_set() { return calls_under_way > 0; }

}  // namespace rotund::python
