#include "convert.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund::python {
namespace {

nb::object owned(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

Setting nested_setting(nb::handle value, const std::string& key, const std::string& place,
                       int depth) {
  using enum Setting::Type;
  if (depth > limits::kNesting) refuse("{} is nested too deeply", key);
  Setting setting;
  if (nb::isinstance<nb::dict>(value)) {
    setting.type = kTable;
    for (const auto [name, child] : nb::borrow<nb::dict>(value)) {
      if (!child.is_none())
        setting.children.push_back(nested_setting(child, text_of(name), place, depth + 1));
    }
  } else if (nb::isinstance<nb::list>(value)) {
    setting.type = kList;
    for (const nb::handle child : value)
      setting.children.push_back(nested_setting(child, key, place, depth + 1));
  } else if (PyBool_Check(value.ptr())) {
    setting = Setting::of_flag(value.ptr() == Py_True);
  } else if (PyLong_Check(value.ptr())) {
    setting = {.type = kWhole, .scalar = text_of(nb::str(value))};
  } else {
    setting = PyFloat_Check(value.ptr()) ? Setting::of_real(nb::cast<double>(value))
                                         : Setting::of_text(text_of(value));
  }
  setting.key = key;
  setting.place = place;
  return setting;
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

// NumPy's own interface is much quicker than nanobind's export, and every ask makes an array.
nb::object new_array(std::span<const double> numbers) {
  const auto size = static_cast<npy_intp>(numbers.size());
  nb::object array = owned(PyArray_SimpleNew(1, &size, NPY_DOUBLE));
  std::ranges::copy(numbers, static_cast<double*>(PyArray_DATA(as_array(array))));
  return array;
}

std::span<const double> numbers_of(nb::handle array) {
  const bool usable = PyArray_Check(array.ptr()) && PyArray_TYPE(as_array(array)) == NPY_DOUBLE &&
                      PyArray_ISCARRAY_RO(as_array(array));
  if (!usable) {
    throw nb::type_error("expected a contiguous array of float64");
  }
  return {static_cast<const double*>(PyArray_DATA(as_array(array))),
          static_cast<std::size_t>(PyArray_SIZE(as_array(array)))};
}

nb::str new_str(std::string_view text) {
  return nb::borrow<nb::str>(
      owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace")));
}

nb::list new_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(new_str(text));
  return list;
}

nb::list new_list(const TextTable& table) {
  nb::list rows;
  for (const auto& row : table) rows.append(new_list(row));
  return rows;
}

std::string text_of(nb::handle text) {
  if (text.is_none()) return "";
  const auto bytes = nb::borrow<nb::bytes>(
      owned(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  std::string result(bytes.c_str(), bytes.size());
  if (result.find('\0') != std::string::npos)
    refuse("'{}' holds a null character", excerpt(result));
  return result;
}

std::vector<std::string> texts_of(nb::handle texts) {
  std::vector<std::string> result;
  for (const nb::handle text : texts) result.push_back(text_of(text));
  return result;
}

Setting setting_of(nb::handle value, const std::string& place) {
  return nested_setting(value, "", place, 0);
}

nb::object object_of(const Setting& setting) {
  using enum Setting::Type;
  if (setting.type == kTable) {
    nb::dict table;
    for (const Setting& child : setting.children) table[new_str(child.key)] = object_of(child);
    return table;
  }
  if (setting.type == kList) {
    nb::list list;
    for (const Setting& child : setting.children) list.append(object_of(child));
    return list;
  }
  if (setting.type == kFlag) return nb::bool_(setting.flag());
  if (setting.type == kWhole) return nb::int_(new_str(setting.scalar));
  if (setting.type == kReal) return nb::float_(new_str(setting.scalar));
  return new_str(setting.scalar);
}

nb::object object_of(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return nb::float_(*real);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return nb::int_(*whole);
  if (const auto* flag = std::get_if<bool>(&value)) return nb::bool_(*flag);
  return new_str(std::get<std::string>(value));
}

Table table_of(nb::handle table) {
  const nb::object values = table.attr("values");
  const nb::object shape = values.attr("shape");
  return {.rows = nb::cast<std::size_t>(shape[0]),
          .columns = nb::cast<std::size_t>(shape[1]),
          .values = numbers_of(values),
          .names = texts_of(table.attr("names")),
          .skipped_rows = nb::cast<std::size_t>(table.attr("skipped_rows"))};
}

TableOptions reading_of(const nb::dict& options) {
  return {.columns = field<std::string>(options, "columns"),
          .skip_missing = field<bool>(options, "skip_missing"),
          .header = field<std::optional<bool>>(options, "header"),
          .skip_lines = field<std::size_t>(options, "skip_lines"),
          .delimiter = field<std::string>(options, "delimiter"),
          .decimal = field<std::string>(options, "decimal"),
          .thousands = field<std::string>(options, "thousands")};
}

}  // namespace rotund::python
