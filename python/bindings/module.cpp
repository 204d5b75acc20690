#include "bindings.hpp"
#include "catalog/catalogue.hpp"
#include "convert.hpp"
#include "io/files.hpp"
#include "rotund/core/error.hpp"
#include "rotund/services/version.hpp"

namespace rotund::python {
namespace {

std::string as_keyword(const Remedy& remedy) {
  if (remedy.option == "header") return remedy.value == "yes" ? "header=True" : "header=False";
  if (remedy.option == "skip_lines" || remedy.value.empty())
    return remedy.option + "=" + remedy.value;
  return remedy.option + "=" + text_of(nb::repr(new_str(remedy.value)));
}

void raise_refusal(const char* name, const Error& error) {
  const nb::object type = nb::module_::import_("rotund._errors").attr(name);
  const nb::object raised = type(new_str(error.message(as_keyword)));
  raised.attr("code") = name_of(error.code());
  PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    raise_refusal("FileError", error);
  } catch (const Error& error) {
    raise_refusal("Error", error);
  }
}

void bind_all(nb::module_& module) {
  import_numpy();
  // Objects that a daemon thread or a notebook still holds at exit are no fault of the user's.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.def("version", version);
  module.def("catalogue_json", [] { return new_str(catalogue_json()); });
  module.def("catalogue_text",
             [](const nb::str& name) { return new_str(catalogue_text(text_of(name))); });
  module.def("check_output", [](const nb::str& output, const nb::str& input) {
    check_output(text_of(output), text_of(input));
  });
  bind_sets(module);
  bind_study(module);
  bind_run(module);
  bind_sweep(module);
  bind_robust(module);
}

}  // namespace
}  // namespace rotund::python

// NOLINTNEXTLINE: the macro's body is nanobind's
NB_MODULE(_core, module) { rotund::python::bind_all(module); }
