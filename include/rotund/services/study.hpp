#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <span>

#include "rotund/catalog/set_choice.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// When a file is resumed, what is left empty comes from the file, and what is given must match it.
struct StudyOptions {
  /// With parameters, the default is "lp:p=2". A custom set must be given again on resuming.
  SetChoice set;
  /// The default is "auto", which also accepts whichever learner a file has.
  std::string learner;
  std::vector<Parameter> parameters;
  std::optional<std::uint64_t> seed;
  /// Told values are rewards.
  std::optional<bool> maximize;
  /// Seconds after which an open ask is given up. By default, never.
  std::optional<double> expire_after;
  /// Makes the study durable. The file is created, or resumed if it exists.
  std::filesystem::path path;
};

/// The options in a TOML file of parameters. docs/studies.md describes it.
StudyOptions read_space(const std::filesystem::path& path);

/// Asks for actions and learns from their losses, in any order and after any delay.
///
/// A refused call throws `Error` and changes nothing. In a durable study, a call returns only once
/// its change is on disk, and several processes may share the file. Threads may share a `Study`.
class Study {
 public:
  explicit Study(const StudyOptions& options);
  Study(Study&& other) noexcept;
  Study& operator=(Study&& other) noexcept;
  ~Study();

  Ask ask();
  /// Overwrites `ask`, reusing its memory.
  void ask(Ask& ask);
  std::vector<Ask> ask_many(std::size_t count);

  /// Telling an ask the same loss again does nothing.
  void tell(std::int64_t id, double loss);
  /// All or none.
  void tell_many(std::span<const Tell> tells);

  /// For an ask whose loss will never come.
  void abandon(std::int64_t id);

  StudyStatus status();

  /// The options with every choice made: they would resume this study, or start its twin.
  const StudyOptions& options() const;
  std::size_t dimension() const;

  /// A durable study's asks and losses, as CSV.
  void export_csv(std::ostream& out);
  /// A self-contained HTML page on a durable study.
  void write_report(const std::filesystem::path& path);

  /// An in-memory study as bytes, from which `load` makes an independent copy.
  std::string save();
  static Study load(std::string_view bytes, std::shared_ptr<const ActionSet> custom_set = nullptr);

 private:
  class Impl;
  explicit Study(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rotund
