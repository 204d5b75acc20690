#include "rotund/services/study.hpp"

#include <mutex>
#include <ostream>

#include "core/refuse.hpp"
#include "io/files.hpp"
#include "tuning/engine/engine.hpp"
#include "tuning/store/study_file.hpp"
#include "tuning/study_report.hpp"
#include "tuning/study_setup.hpp"

namespace rotund {
namespace {

constexpr std::string_view kSavedMark = "rotund study";

}  // namespace

class Study::Impl {
 public:
  Impl(const StudySetup& setup, const StudyOptions& given, std::unique_ptr<StudyFile> study_file)
      : definition(setup.definition),
        options{.set = definition.set.empty() ? given.set : SetChoice(definition.set),
                .learner = definition.learner,
                .parameters = definition.parameters,
                .seed = definition.seed,
                .maximize = definition.maximize,
                .expire_after = definition.expire_after > 0 ? std::optional(definition.expire_after)
                                                            : std::nullopt,
                .path = study_file ? std::filesystem::absolute(given.path) : ""},
        file(std::move(study_file)),
        engine(definition, setup.set, setup.plan, book(),
               file || options.expire_after ? wall_clock : nullptr) {}

  static std::unique_ptr<Impl> open(const StudyOptions& options) {
    std::error_code ignored;
    const bool defined = !options.set.empty() || !options.parameters.empty();
    if (options.path.empty() || (defined && !std::filesystem::exists(options.path, ignored))) {
      auto fresh = std::make_unique<Impl>(new_setup(options), options, nullptr);
      if (options.path.empty()) return fresh;
      StudyFile::create(options.path, fresh->definition, fresh->state());
    }
    auto file = std::make_unique<StudyFile>(options.path);
    const StudySetup setup = stored_setup(file->definition(), options);
    auto impl = std::make_unique<Impl>(setup, options, std::move(file));
    impl->transact(false, [] {});
    return impl;
  }

  Fields state() {
    return [this](Archive& archive) { archive(engine); };
  }

  template <class Work>
  void transact(bool changes, const Work& work) {
    const std::scoped_lock lock(mutex);
    if (file) return file->transact(changes, state(), work);
    changes&& options.set.custom ? undoably(work) : work();
  }

  /// A user's set may throw in the middle of a learner's step.
  void undoably(const std::function<void()>& work) {
    Archive before;
    before(engine);
    try {
      work();
    } catch (...) {
      deferred.discard();
      const std::string bytes = before.take();
      Archive restoring(bytes);
      restoring(engine);
      throw;
    }
    deferred.commit();
  }

  TicketBook& book() {
    if (file) return *file;
    return options.set.custom ? static_cast<TicketBook&>(deferred) : memory;
  }

  StudyFile& history() const {
    if (!file) refuse("a study in memory keeps no history; give it a path");
    return *file;
  }

  Definition definition;
  StudyOptions options;
  MemoryBook memory;
  DeferredBook deferred{memory};
  std::unique_ptr<StudyFile> file;
  StudyEngine engine;
  std::mutex mutex;
};

Study::Study(const StudyOptions& options) : impl_(Impl::open(options)) {}
Study::Study(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Study::Study(Study&& other) noexcept = default;
Study& Study::operator=(Study&& other) noexcept = default;
Study::~Study() = default;

Ask Study::ask() {
  Ask next;
  ask(next);
  return next;
}

void Study::ask(Ask& ask) {
  impl_->transact(true, [&] { impl_->engine.ask({&ask, 1}); });
}

std::vector<Ask> Study::ask_many(std::size_t count) {
  std::vector<Ask> asks;
  impl_->transact(true, [&] {
    impl_->engine.check_room(count);
    asks.resize(count, {.action = Vector(dimension())});
    impl_->engine.ask(asks);
  });
  return asks;
}

void Study::tell(std::int64_t id, double loss) {
  const Tell one{id, loss};
  tell_many({&one, 1});
}

void Study::tell_many(std::span<const Tell> tells) {
  impl_->transact(true, [&] { impl_->engine.tell(tells); });
}

void Study::abandon(std::int64_t id) {
  impl_->transact(true, [&] { impl_->engine.abandon(id); });
}

StudyStatus Study::status() {
  StudyStatus status;
  impl_->transact(impl_->options.expire_after.has_value(),
                  [&] { status = impl_->engine.status(); });
  return status;
}

const StudyOptions& Study::options() const { return impl_->options; }

std::size_t Study::dimension() const { return impl_->definition.dimension; }

void Study::export_csv(std::ostream& out) {
  StudyFile& file = impl_->history();
  if (options().expire_after) status();
  impl_->transact(false, [&] {
    out << history_header(impl_->definition);
    file.visit(0, impl_->engine.asked(), [&](const PastAsk& ask) { out << history_row(ask); });
  });
  if (!out.flush()) refuse<FileError>("cannot write the export; the disk may be full");
}

void Study::write_report(const std::filesystem::path& path) {
  StudyFile& file = impl_->history();
  check_output(path, options().path);
  const StudyStatus now = status();
  StudyReport report(impl_->definition, now);
  impl_->transact(false,
                  [&] { file.visit(0, now.asked, [&](const PastAsk& ask) { report.add(ask); }); });
  write_file(path, report.html(options().path.filename().string()));
}

std::string Study::save() {
  if (impl_->file)
    refuse("a durable study is saved already; open {} again", options().path.string());
  const std::scoped_lock lock(impl_->mutex);
  Archive header;
  std::int64_t format = kStudyFormat;
  std::string definition = seal([&](Archive& archive) { archive(impl_->definition); });
  std::string state = seal([&](Archive& archive) { archive(impl_->engine, impl_->memory); });
  header(format, definition, state);
  return std::string(kSavedMark) + header.take();
}

Study Study::load(std::string_view bytes, std::shared_ptr<const ActionSet> custom_set) {
  if (!bytes.starts_with(kSavedMark)) refuse("these bytes are not a saved rotund study");
  Archive saved(bytes.substr(kSavedMark.size()));
  std::int64_t format = 0;
  saved(format);
  check_format(format, "the saved study");
  std::string sealed_definition;
  std::string state;
  saved(sealed_definition, state);
  Definition definition;
  unseal(sealed_definition, [&](Archive& archive) { archive(definition); });
  StudyOptions options;
  options.set.custom = std::move(custom_set);
  auto impl = std::make_unique<Impl>(stored_setup(definition, options), options, nullptr);
  unseal(state, [&](Archive& archive) { archive(impl->engine, impl->memory); });
  Archive::require(impl->engine.asked() == static_cast<std::int64_t>(impl->memory.size()));
  return Study(std::move(impl));
}

}  // namespace rotund
