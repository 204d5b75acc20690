#include "ask_maker.hpp"

#include "convert.hpp"
#include "tuning/space/space.hpp"

namespace rotund::python {

AskMaker::AskMaker(const std::vector<Parameter>& parameters)
    : type_(nb::module_::import_("rotund._study_types").attr("Ask")),
      slots_{type_.attr("id"), type_.attr("action"), type_.attr("explore"),
             type_.attr("parameters")},
      parameters_(parameters) {
  for (const nb::object& slot : slots_) {
    if (Py_TYPE(slot.ptr()) != &PyMemberDescr_Type)
      throw nb::type_error("the fields of rotund.Ask have been replaced");
  }
  for (const Parameter& parameter : parameters) names_.push_back(new_str(parameter.name));
}

nb::dict AskMaker::named(std::span<const double> settings) const {
  nb::dict values;
  for (std::size_t i = 0; i < names_.size(); ++i)
    std::visit([&](const auto& value) { values[names_[i]] = value; },
               value_of(parameters_[i], settings[i]));
  return values;
}

nb::object AskMaker::make(const Ask& ask) const {
  const nb::int_ id(ask.id);
  const nb::bool_ explore(ask.explore);
  const nb::object action = new_array(ask.action);

  const nb::dict parameters = named(names_.empty() ? ConstSpan() : numbers_of(action));
  nb::object made = nb::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type_.ptr()), 0));
  if (!made.is_valid()) throw nb::python_error();
  const std::array values{id.ptr(), action.ptr(), explore.ptr(), parameters.ptr()};
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (PyMemberDescr_Type.tp_descr_set(slots_[k].ptr(), made.ptr(), values[k]) != 0)
      throw nb::python_error();
  }
  return made;
}

}  // namespace rotund::python
