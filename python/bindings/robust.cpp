#include <nanobind/ndarray.h>

#include "bindings.hpp"
#include "convert.hpp"
#include "core/text.hpp"
#include "gil.hpp"
#include "rotund/services/fit.hpp"
#include "rotund/services/row_sampler.hpp"

namespace rotund::python {
namespace {

/// Of a contiguous array of just this type, which must outlive the span.
template <class T>
std::span<const T> integers_of(nb::handle array) {
  const auto view =
      nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>>(array, false);
  return {view.data(), view.size()};
}

/// A view of a `rotund._fit.SparseRows`, which must outlive it.
SparseTable sparse_table_of(nb::handle table) {
  return {.rows = nb::cast<std::size_t>(table.attr("rows")),
          .columns = nb::cast<std::size_t>(table.attr("columns")),
          .row_starts = integers_of<std::int64_t>(table.attr("row_starts")),
          .indices = integers_of<std::int32_t>(table.attr("indices")),
          .values = numbers_of(table.attr("values"))};
}

FitOptions fit_options_of(const nb::dict& fields) {
  FitOptions options{.data = {.path = "x", .targets = numbers_of(fields["targets"])},
                     .loss = field<std::string>(fields, "loss"),
                     .ambiguity = field<std::string>(fields, "ambiguity"),
                     .l2 = field<double>(fields, "l2"),
                     .intercept = field<std::string>(fields, "intercept"),
                     .standardize = field<bool>(fields, "standardize"),
                     .solver = field<std::string>(fields, "solver"),
                     .tolerance = field<std::optional<double>>(fields, "tolerance"),
                     .seed = parse_seed("seed", field<std::string>(fields, "seed")),
                     .threads = field<int>(fields, "threads")};
  const nb::object features = fields["features"];
  if (nb::hasattr(features, "row_starts")) {
    options.data.features = sparse_table_of(features);
  } else {
    options.data.features = table_of(features);
  }
  return options;
}

nb::dict fit_job(const nb::dict& given, nb::handle progress) {
  FitOptions options = fit_options_of(given);
  options.progress = progress_to(progress);
  const FitSummary summary = without_gil([&] { return fit(options); });
  nb::dict fields;
  fields["weights"] = new_array(summary.model.weights);
  fields["intercept"] = summary.model.intercept;
  fields["objective"] = summary.objective;
  fields["gap"] = summary.gap;
  fields["converged"] = summary.converged();
  fields["row_weights"] = new_array(summary.row_weights);
  fields["collapse"] = nb::none();
  if (summary.collapse) {
    fields["collapse"] = nb::make_tuple(new_str(summary.collapse->key), summary.collapse->value);
  }
  fields["solver"] = new_str(summary.solver);
  fields["passes"] = summary.passes;
  fields["warnings"] = nb::tuple(new_list(summary.warnings));
  return fields;
}

// The GIL stays held, which is what keeps threads from using a sampler at once.
void bind_sampler(nb::module_& module) {
  nb::class_<RowSampler::Batch>(module, "Batch")
      .def("row_bytes",
           [](const RowSampler::Batch& batch) {
             return nb::bytearray(batch.rows().data(), batch.rows().size_bytes());
           })
      .def("weights", [](const RowSampler::Batch& batch) { return new_array(batch.weights()); });
  nb::class_<RowSampler>(module, "RowSampler")
      .def("__init__",
           [](RowSampler* self, std::size_t rows, const nb::str& ambiguity, const nb::str& kind,
              const nb::str& seed) {
             new (self) RowSampler(
                 {rows, text_of(ambiguity), text_of(kind), parse_seed("seed", text_of(seed))});
           })
      .def("ask", &RowSampler::ask)
      .def("tell", [](RowSampler& self, const RowSampler::Batch& batch,
                      nb::handle losses) { self.tell(batch, numbers_of(losses)); })
      .def("row_weights", [](const RowSampler& self) { return new_array(self.row_weights()); });
}

}  // namespace

void bind_robust(nb::module_& module) {
  module.def("fit", fit_job);
  bind_sampler(module);
}

}  // namespace rotund::python
