#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include <span>
#include <string>
#include <vector>

#include "io/settings.hpp"
#include "page/text_table.hpp"
#include "rotund/io/table.hpp"
#include "rotund/study/study_types.hpp"

// Values between Python and C++. The Python layer has checked their types, with better messages.
namespace rotund::python {

namespace nb = nanobind;

void import_numpy();

/// A NumPy array with its own copy of the numbers. It runs no Python code.
nb::object new_array(std::span<const double> numbers);
/// The numbers of a contiguous float64 array, which must outlive them.
std::span<const double> numbers_of(nb::handle array);

/// Bytes that are not UTF-8, as a file may have them, become U+FFFD.
nb::str new_str(std::string_view text);
nb::list new_list(const std::vector<std::string>& texts);
nb::list new_list(const TextTable& table);
/// Of a string or a path; empty for None.
std::string text_of(nb::handle text);
std::vector<std::string> texts_of(nb::handle texts);

/// From dicts, lists, strings, numbers and booleans. Keys whose value is None are left out.
Setting setting_of(nb::handle value, const std::string& place);
nb::object object_of(const Setting& setting);
nb::object object_of(const Value& value);

/// A view of a `rotund._tables.Table`, which must outlive it.
Table table_of(nb::handle table);
/// From the result of `rotund._tables.reading_options`.
TableOptions reading_of(const nb::dict& options);

template <class T>
T field(const nb::dict& fields, const char* name) {
  if constexpr (std::is_same_v<T, std::string>) {
    return text_of(fields[name]);
  } else {
    return nb::cast<T>(fields[name]);
  }
}

}  // namespace rotund::python
