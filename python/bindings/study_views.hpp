#pragma once

#include "ask_maker.hpp"
#include "rotund/services/study.hpp"

// A study's status and history, as the fields of Python's objects.
namespace rotund::python {

nanobind::dict fields_of(const StudyStatus& status, AskMaker& maker);

/// A study's asks, column by column. It is gathered without the GIL.
class HistoryTable {
 public:
  explicit HistoryTable(Study& study);
  nanobind::dict fields() const;

 private:
  std::vector<std::string> names_;
  std::vector<Fate> fates_;
  std::vector<double> ids_, losses_, explores_, times_;
  std::vector<std::vector<std::optional<Value>>> settings_;
};

}  // namespace rotund::python
