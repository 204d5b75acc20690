#include "tuning/serve/protocol.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/json.hpp"
#include "tuning/guard_values.hpp"
#include "tuning/json.hpp"
#include "tuning/options.hpp"
#include "tuning/space/parameter_keys.hpp"

namespace rotund {
namespace {

using Reply = std::function<void(std::string_view)>;

constexpr std::string_view kOk = R"({"ok":true})";

/// The manual allows a plus sign before a number, which JSON itself does not.
std::string without_plus_signs(std::string_view request) {
  std::string text(request);
  char before = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    while (c == '"' && ++at < text.size() && text[at] != '"') at += text[at] == '\\' ? 1 : 0;
    if (c == '+' && before == ':' && text[at + 1] >= '0' && text[at + 1] <= '9') text[at] = ' ';
    if (c != ' ') before = c;
  }
  return text;
}

Json parse_request(std::string_view text) {
  if (text.size() > limits::kLineBytes)
    refuse("the request is past the limit of {} MiB", limits::kLineBytes >> 20);
  auto [json, fault, byte] = parse_json(without_plus_signs(text), 4 * limits::most_open_asks(1));
  if (fault == JsonFault::kTooDeep)
    refuse("the request is nested deeper than the limit of {} levels", limits::kNesting);
  if (fault == JsonFault::kTooLarge) refuse("the request is past the limit for a batch");
  if (fault == JsonFault::kKeyTwice) refuse("a key is given twice");
  if (fault == JsonFault::kOverflow) refuse("a number in the request is not finite");
  if (fault == JsonFault::kSyntax) {
    refuse(
        "the request is not valid JSON at byte {}; send one object a line, with finite numbers "
        "such as 1000.5",
        byte);
  }
  return std::move(json);
}

/// An object whose keys are read in any letter case.
class Request {
 public:
  explicit Request(const Json& json) : json_(json) {
    if (!json.is_object())
      refuse(R"(expected a JSON object such as {{"op":"ask"}}, not {})", json.type_name());
  }

  void expect_keys(const std::vector<std::string>& known) const {
    for (const auto& [key, value] : json_.items()) {
      if (std::ranges::find(known, lowercase(trimmed(key))) == known.end()) {
        refuse("unknown key '{}'; this request takes {}", excerpt(key), joined(known));
      }
      if (find(key) != &value) refuse("'{}' is given twice", excerpt(key));
    }
  }

  const Json* find(std::string_view name) const {
    for (const auto& [key, value] : json_.items()) {
      if (same_name(key, name)) return &value;
    }
    return nullptr;
  }

  double number(std::string_view name) const {
    const Json* value = find(name);
    if (value == nullptr) refuse("the request needs \"{}\"", name);
    if (!value->is_number())
      refuse("\"{}\" must be a finite number, not {}", name, value->type_name());
    return value->get<double>();
  }

  Setting setting(const std::string& name) const {
    const Json* value = find(name);
    if (value == nullptr || !value->is_object())
      refuse("the request needs \"{}\", as an object", name);
    return setting_of(*value, name);
  }

  std::string text(std::string_view name) const {
    const Json* value = find(name);
    if (value == nullptr || value->is_null()) return "";
    if (!value->is_string() && !value->is_number_integer())
      refuse("\"{}\" must be text, not {}", name, value->type_name());
    return value->is_string() ? value->get<std::string>() : value->dump();
  }

  GuardValues guards() const {
    const Json* given = find("guards");
    if (given == nullptr || given->is_null()) return {};
    if (!given->is_object()) refuse(R"("guards" must be an object such as {{"errors":0.01}})");
    GuardValues values;
    for (const auto& [name, value] : given->items())
      values.emplace_back(name, guard_value(name, value));
    return values;
  }

  std::int64_t whole(std::string_view name) const {
    const double value = number(name);
    if (value != std::floor(value) || value < 0 || value > static_cast<double>(limits::kRounds)) {
      refuse("\"{}\" must be a whole number from 0 to the limit of 1e15, not {}", name, value);
    }
    return static_cast<std::int64_t>(value);
  }

 private:
  const Json& json_;
};

void answer_ask(Study& study, const Request& request, const Reply& reply) {
  request.expect_keys({"op", "count", "worker"});
  const AskOptions options{request.text("worker")};
  if (request.find("count") == nullptr) return reply(to_json(study.ask(options)));
  std::string_view before = R"({"asks":[)";
  for (const Ask& ask : study.ask_many(static_cast<std::size_t>(request.whole("count")), options)) {
    reply(std::exchange(before, ","));
    reply(to_json(ask));
  }
  reply("]}");
}

void answer_tell(Study& study, const Request& request) {
  const Json* batch = request.find("tells");
  if (batch == nullptr) {
    request.expect_keys({"op", "id", "loss", "guards"});
    const std::int64_t id = request.whole("id");
    return study.tell(id, request.number("loss"), request.guards());
  }
  request.expect_keys({"op", "tells"});
  if (!batch->is_array()) refuse(R"("tells" must be a list of objects with an "id" and a "loss")");
  std::vector<Tell> tells;
  std::vector<GuardValues> guards;
  for (const Json& item : *batch) {
    const Request tell(item);
    tell.expect_keys({"id", "loss", "guards"});
    tells.push_back({tell.whole("id"), tell.number("loss")});
    guards.push_back(tell.guards());
  }
  study.tell_many(tells, guards);
}

void answer_confirm(Study& study, const Request& request) {
  request.expect_keys({"op", "limit", "precision", "parameters"});
  ConfirmOptions options;
  if (request.find("limit") != nullptr) options.limit = request.whole("limit");
  if (request.find("precision") != nullptr) options.precision = request.number("precision");
  if (request.find("parameters") != nullptr)
    options.parameters = read_named_values(request.setting("parameters"));
  study.confirm(options);
}

/// Those that have no more to say than "ok".
const std::map<std::string, void (*)(Study&, const Request&)>& edits() {
  static const std::map<std::string, void (*)(Study&, const Request&)> all{
      {"tell", answer_tell},
      {"confirm", answer_confirm},
      {"abandon",
       [](Study& study, const Request& request) {
         request.expect_keys({"op", "id"});
         study.abandon(request.whole("id"));
       }},
      {"fail",
       [](Study& study, const Request& request) {
         request.expect_keys({"op", "id"});
         study.fail(request.whole("id"));
       }},
      {"correct",
       [](Study& study, const Request& request) {
         request.expect_keys({"op", "id", "loss", "guards"});
         study.correct(request.whole("id"), request.number("loss"), request.guards());
       }},
      {"enqueue",
       [](Study& study, const Request& request) {
         request.expect_keys({"op", "parameters"});
         study.enqueue(read_named_values(request.setting("parameters")));
       }},
      {"change", [](Study& study, const Request& request) {
         request.expect_keys({"op", "space"});
         StudyOptions options;
         read_options(request.setting("space"), options);
         study.change(options);
       }}};
  return all;
}

void dispatch(Study& study, const Request& request, const Reply& reply) {
  const Json* named = request.find("op");
  const std::string op =
      named != nullptr && named->is_string() ? lowercase(trimmed(named->get<std::string>())) : "";
  if (op == "ask") return answer_ask(study, request, reply);
  if (const auto edit = edits().find(op); edit != edits().end()) {
    edit->second(study, request);
    return reply(kOk);
  }
  if (op == "add") {
    request.expect_keys({"op", "parameters", "loss", "guards"});
    const Measurement one{read_named_values(request.setting("parameters")), request.number("loss"),
                          request.guards()};
    const std::int64_t id = study.add_many({&one, 1});
    return reply(fmt::format(R"({{"ok":true,"id":{}}})", id));
  }
  if (op != "status") {
    refuse(
        "unknown op '{}'; \"op\" must be ask, tell, fail, abandon, correct, add, enqueue, change, "
        "confirm or status",
        excerpt(op));
  }
  request.expect_keys({"op"});
  reply(to_json(study.status()));
}

/// Keeps one byte more than the limit, so that a longer line is refused and the next is found.
bool read_line(std::FILE* in, std::string& line) {
  line.clear();
  for (int c = 0; (c = getc_unlocked(in)) != EOF;) {
    if (c == '\n' || c == '\r') return true;
    if (line.size() <= limits::kLineBytes) line.push_back(static_cast<char>(c));
  }
  return !line.empty();
}

}  // namespace

void answer(Study& study, std::string_view request, const Reply& reply) {
  try {
    const Json json = parse_request(request);
    dispatch(study, Request(json), reply);
  } catch (const Error& error) {
    reply(to_json(error));
  } catch (const std::bad_alloc&) {
    reply(to_json(Error("out of memory; send a smaller batch")));
  }
}

void serve(Study& study, std::FILE* in, std::FILE* out) {
  const Reply write = [out](std::string_view piece) {
    (void)std::fwrite(piece.data(), 1, piece.size(), out);
  };
  for (std::string line; read_line(in, line);) {
    const std::string_view request = without_byte_order_mark(line);
    if (trimmed(request).empty() || trimmed(request).starts_with('#')) continue;
    answer(study, request, write);
    write("\n");
    if (std::fflush(out) != 0) refuse_file("write", "the reply");
  }
}

}  // namespace rotund
