#include "bindings.hpp"
#include "convert.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "gil.hpp"
#include "python_set.hpp"
#include "simulation/json.hpp"

namespace rotund::python {
namespace {

struct BuiltInSet {
  explicit BuiltInSet(const nb::str& spec)
      : set(without_gil([text = text_of(spec)] { return make_set(text); })) {}

  std::span<const double> vector_of(nb::handle array) const {
    const std::span<const double> numbers = numbers_of(array);
    if (numbers.size() != set->dimension())
      refuse("the set has {} dimensions, but the vector has {}", set->dimension(), numbers.size());
    return numbers;
  }

  nb::tuple support(nb::handle direction) const {
    std::vector<double> maximiser(set->dimension());
    const double value = set->support(vector_of(direction), maximiser);
    return nb::make_tuple(value, new_array(maximiser));
  }

  nb::dict constants() const {
    const SetConstants known = set->constants();
    nb::dict fields;
    fields["probe_radius"] = known.probe_radius;
    fields["q"] = known.q;
    fields["alpha"] = known.alpha;
    fields["inner_radius"] = known.inner_radius;
    fields["outer_radius"] = known.outer_radius;
    fields["smooth"] = known.smooth;
    fields["curved"] = known.curved;
    return fields;
  }

  std::shared_ptr<const ActionSet> set;
};

nb::list faults_of(nb::handle set, const nb::str& seed_text) {
  const SetChoice choice = set_of(set);
  const std::uint64_t seed = parse_seed("seed", text_of(seed_text));
  return new_list(without_gil(
      [&] { return check_set(choice.custom ? *choice.custom : *make_set(choice.spec), seed); }));
}

nb::str description_json(nb::handle set, std::int64_t rounds, double signal) {
  const DescribeOptions options{set_of(set), rounds, signal};
  return new_str(without_gil([&] { return to_json(describe(options)); }));
}

}  // namespace

void bind_sets(nb::module_& module) {
  nb::class_<BuiltInSet>(module, "BuiltInSet")
      .def(nb::init<const nb::str&>())
      .def("dimension", [](const BuiltInSet& self) { return self.set->dimension(); })
      .def("support", &BuiltInSet::support)
      .def("gauge", [](const BuiltInSet& self,
                       nb::handle point) { return self.set->gauge(self.vector_of(point)); })
      .def("constants", &BuiltInSet::constants);
  module.def("check_set", faults_of);
  module.def("describe_json", description_json);
}

}  // namespace rotund::python
