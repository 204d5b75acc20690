#include "rotund/services/study.hpp"

#include <sstream>

#include "ask_maker.hpp"
#include "bindings.hpp"
#include "convert.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "gil.hpp"
#include "io/files.hpp"
#include "python_set.hpp"
#include "tuning/json.hpp"
#include "tuning/study_wording.hpp"

namespace rotund::python {
namespace {

[[noreturn]] void refuse_type(std::string_view rule, nb::handle given) {
  const std::string message = fmt::format("{}, not {}", rule, Py_TYPE(given.ptr())->tp_name);
  throw nb::type_error(message.c_str());
}

std::int64_t whole_of(const char* name, nb::handle number) {
  if (PyIndex_Check(number.ptr()) == 0 || PyBool_Check(number.ptr()))
    refuse_type(fmt::format("{} must be an integer", name), number);
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow != 0) refuse("{} is out of range", name);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

/// NumPy's complex scalars would give up their imaginary part with only a warning.
bool is_complex(nb::handle number) {
  return nb::hasattr(number, "dtype")
             ? text_of(nb::repr(number.attr("dtype"))).find("complex") != std::string::npos
             : PyComplex_Check(number.ptr());
}

/// A dict would give its keys, and a set has no order.
nb::tuple in_order(const char* name, nb::handle items) {
  if (PyDict_Check(items.ptr()) || PyAnySet_Check(items.ptr()))
    refuse_type(fmt::format("{} must be a sequence", name), items);
  return nb::tuple(items);
}

double loss_of(nb::handle loss) {
  if (PyFloat_Check(loss.ptr())) return PyFloat_AS_DOUBLE(loss.ptr());
  if (PyNumber_Check(loss.ptr()) == 0 || nb::isinstance<nb::str>(loss) ||
      nb::isinstance<nb::bytes>(loss) || is_complex(loss)) {
    refuse_type("the loss must be a real number", loss);
  }
  const double value = PyFloat_AsDouble(loss.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

StudyOptions options_of(const nb::dict& fields) {
  using Maybe = std::optional<double>;
  StudyOptions options{.set = set_of(fields["set"]),
                       .learner = field<std::string>(fields, "learner"),
                       .maximize = field<std::optional<bool>>(fields, "maximize"),
                       .expire_after = field<Maybe>(fields, "expire_after"),
                       .path = field<std::string>(fields, "path")};
  if (const auto seed = field<std::string>(fields, "seed"); !seed.empty())
    options.seed = parse_seed("seed", seed);
  for (const nb::handle item : fields["parameters"]) {
    const auto parameter = nb::cast<nb::dict>(item);
    options.parameters.push_back({.name = field<std::string>(parameter, "name"),
                                  .value = field<double>(parameter, "value"),
                                  .radius = field<double>(parameter, "radius"),
                                  .min = field<Maybe>(parameter, "min"),
                                  .max = field<Maybe>(parameter, "max"),
                                  .log = field<bool>(parameter, "log"),
                                  .step = field<std::int64_t>(parameter, "step")});
  }
  return options;
}

nb::dict fields_of(const StudyOptions& options) {
  nb::list parameters;
  for (const Parameter& parameter : options.parameters) {
    nb::dict fields;
    fields["name"] = new_str(parameter.name);
    fields["value"] = parameter.value;
    fields["radius"] = parameter.radius;
    fields["min"] = parameter.min;
    fields["max"] = parameter.max;
    fields["log"] = parameter.log;
    fields["step"] = parameter.step;
    parameters.append(fields);
  }
  nb::dict fields;
  fields["set"] = new_str(options.set.spec);
  fields["learner"] = new_str(options.learner);
  fields["parameters"] = parameters;
  fields["seed"] = options.seed;
  fields["maximize"] = options.maximize;
  fields["expire_after"] = options.expire_after;
  return fields;
}

/// The base of `rotund.Study`. The GIL guards its members.
class StudyHandle {
 public:
  explicit StudyHandle(const nb::dict& fields)
      : StudyHandle(without_gil([options = options_of(fields)] { return Study(options); })) {}

  StudyHandle(const nb::bytes& saved, nb::handle set)
      : StudyHandle(
            without_gil([bytes = std::string_view(saved.c_str(), saved.size()),
                         custom = set_of(set).custom] { return Study::load(bytes, custom); })) {}

  nb::object ask() {
    if (!quick_) return maker_.make(use([](Study& study) { return study.ask(); }));
    study_->ask(scratch_);
    return maker_.make(scratch_);
  }

  void tell(nb::handle id, nb::handle loss) {
    const Tell one{whole_of("the id", id), loss_of(loss)};
    if (quick_) return study_->tell(one.id, one.loss);
    use([&](Study& study) { study.tell(one.id, one.loss); });
  }

  nb::list ask_many(nb::handle count) {
    const std::int64_t wanted = whole_of("count", count);
    check_count("count", wanted, 1, static_cast<std::int64_t>(limits::most_open_asks(dimension_)));
    nb::list asks;
    for (const Ask& ask :
         use([&](Study& study) { return study.ask_many(static_cast<std::size_t>(wanted)); })) {
      asks.append(maker_.make(ask));
    }
    return asks;
  }

  void tell_many(nb::handle ids, nb::handle losses) {
    const nb::tuple all_ids = in_order("ids", ids);
    const nb::tuple all_losses = in_order("losses", losses);
    if (all_ids.size() != all_losses.size())
      refuse("there are {} ids, but {} losses", all_ids.size(), all_losses.size());
    std::vector<Tell> tells(all_ids.size());
    for (std::size_t k = 0; k < tells.size(); ++k)
      tells[k] = {whole_of("an id", all_ids[k]), loss_of(all_losses[k])};
    use([&](Study& study) { study.tell_many(tells); });
  }

  void abandon(nb::handle id) {
    use([ticket = whole_of("the id", id)](Study& study) { study.abandon(ticket); });
  }

  nb::tuple status() {
    const auto [json, verdicts] = use([](Study& study) {
      const StudyStatus now = study.status();
      return std::pair(to_json(now, study), study_verdicts(now));
    });
    return nb::make_tuple(new_str(json), new_list(verdicts));
  }

  nb::str history_csv() { return new_str(use(exported)); }

  void export_csv(const nb::str& path) {
    use([file = text_of(path)](Study& study) {
      check_output(file, study.options().path);
      write_file(file, exported(study));
    });
  }

  void write_report(const nb::str& path) {
    use([file = text_of(path)](Study& study) { study.write_report(file); });
  }

  nb::bytes save() {
    const std::string bytes = use([](Study& study) { return study.save(); });
    return nb::bytes(bytes.data(), bytes.size());
  }

  /// Lets go of the file. Unless the study is closed, the next call opens it again.
  void disconnect() {
    quick_ = false;
    study_.reset();
  }

  void close() {
    closed_ = true;
    disconnect();
  }

  bool closed() const { return closed_; }
  std::size_t dimension() const { return dimension_; }
  nb::dict options() const { return fields_of(options_); }

 private:
  /// Past this, the GIL would be held for long enough to stall other threads.
  static constexpr std::size_t kQuickDimension = 1'000;

  explicit StudyHandle(Study study)
      : options_(study.options()),
        dimension_(study.dimension()),
        study_(std::make_shared<Study>(std::move(study))),
        maker_(options_.parameters),
        quick_(options_.path.empty() && !options_.set.custom && dimension_ <= kQuickDimension) {}

  static std::string exported(Study& study) {
    std::ostringstream out;
    study.export_csv(out);
    return out.str();
  }

  /// A set written in Python takes the GIL under the study's lock, so the GIL goes first.
  template <class Work>
  std::invoke_result_t<Work, Study&> use(const Work& work) {
    if (options_.set.custom && inside_python_set())
      refuse("a custom set's method cannot use a study of a custom set; it could wait for itself");
    const std::shared_ptr<Study> study = connected();  // another thread may close it meanwhile
    return without_gil([&] { return work(*study); });
  }

  std::shared_ptr<Study> connected() {
    if (closed_) refuse("the study is closed");
    if (study_) return study_;
    auto study = without_gil([&] {
      std::error_code ignored;
      if (!std::filesystem::exists(options_.path, ignored))  // or it would be created anew
        refuse<FileError>("the study {} has been moved or removed", options_.path.string());
      return std::make_shared<Study>(options_);
    });
    if (!closed_) study_ = study;
    return study;
  }

  StudyOptions options_;
  std::size_t dimension_;
  std::shared_ptr<Study> study_;
  AskMaker maker_;
  /// Single asks and tells keep the GIL, as letting it go would cost more than they do.
  bool quick_;
  bool closed_ = false;
  Ask scratch_;
};

}  // namespace

void bind_study(nb::module_& module) {
  using nb::arg;
  nb::class_<StudyHandle>(module, "Study")
      .def(nb::init<const nb::dict&>())
      .def(nb::init<const nb::bytes&, nb::handle>())
      .def("ask", &StudyHandle::ask, nb::sig("def ask(self) -> Ask"),
           "Return the next action to try, with the id under which to tell its loss.")
      .def("tell", &StudyHandle::tell, arg("id").none(), arg("loss").none(),
           nb::sig("def tell(self, id: int, loss: float) -> None"),
           "Report an ask's loss. Telling the same loss again does nothing.")
      .def("ask_many", &StudyHandle::ask_many, arg("count").none(),
           nb::sig("def ask_many(self, count: int) -> list[Ask]"),
           "Return several asks. A durable study writes them in one transaction.")
      .def("tell_many", &StudyHandle::tell_many, arg("ids").none(), arg("losses").none(),
           nb::sig("def tell_many(self, ids: Iterable[int], losses: Iterable[float]) -> None"),
           "Report several losses: all of them or, if one is refused, none.")
      .def("abandon", &StudyHandle::abandon, arg("id").none(),
           nb::sig("def abandon(self, id: int) -> None"),
           "Give up an ask whose loss will never come.")
      .def("close", &StudyHandle::close, "Release the study's file and memory.")
      .def_prop_ro("closed", &StudyHandle::closed, "Whether `close` has been called.")
      .def_prop_ro("dimension", &StudyHandle::dimension, "The length of an action.")
      .def("_options", &StudyHandle::options)
      .def("_status", &StudyHandle::status)
      .def("_history_csv", &StudyHandle::history_csv)
      .def("_export_csv", &StudyHandle::export_csv)
      .def("_write_report", &StudyHandle::write_report)
      .def("_save", &StudyHandle::save)
      .def("_disconnect", &StudyHandle::disconnect);
  module.def("read_space",
             [](const nb::str& path) { return fields_of(read_space(text_of(path))); });
}

}  // namespace rotund::python
