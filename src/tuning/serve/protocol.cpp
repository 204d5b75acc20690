#include "tuning/serve/protocol.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/json_shape.hpp"
#include "tuning/json.hpp"

namespace rotund {
namespace {

using Json = nlohmann::json;
using Reply = std::function<void(std::string_view)>;

constexpr std::string_view kOk = R"({"ok":true})";

std::size_t count_keys(const Json& json) {
  if (!json.is_structured()) return 0;
  std::size_t keys = json.is_object() ? json.size() : 0;
  for (const Json& item : json) keys += count_keys(item);
  return keys;
}

Json parse_request(std::string_view text) {
  if (text.size() > limits::kLineBytes)
    refuse("the request is past the limit of {} MiB", limits::kLineBytes >> 20);
  const JsonShape shape(text);
  if (shape.too_deep)
    refuse("the request is nested deeper than the limit of {} levels", limits::kNesting);
  if (shape.items > 4 * limits::most_open_asks(1))
    refuse("the request is past the limit for a batch");
  std::string strict(text);
  for (const std::size_t at : shape.plus_signs) strict[at] = ' ';
  try {
    Json json = Json::parse(strict);
    // The parser would keep the last.
    if (count_keys(json) != shape.keys) refuse("a key is given twice");
    return json;
  } catch (const Json::out_of_range&) {
    refuse("a number in the request is not finite");
  } catch (const Json::parse_error& error) {
    refuse(
        "the request is not valid JSON at byte {}; send one object a line, with finite numbers "
        "such as 1000.5",
        error.byte);
  }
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
  request.expect_keys({"op", "count"});
  if (request.find("count") == nullptr) return reply(to_json(study.ask(), study));
  std::string_view before = R"({"asks":[)";
  for (const Ask& ask : study.ask_many(static_cast<std::size_t>(request.whole("count")))) {
    reply(std::exchange(before, ","));
    reply(to_json(ask, study));
  }
  reply("]}");
}

std::vector<Tell> tells_of(const Request& request) {
  const Json* batch = request.find("tells");
  if (batch == nullptr) {
    request.expect_keys({"op", "id", "loss"});
    return {{request.whole("id"), request.number("loss")}};
  }
  request.expect_keys({"op", "tells"});
  if (!batch->is_array()) refuse(R"("tells" must be a list of objects with an "id" and a "loss")");
  std::vector<Tell> tells;
  for (const Json& item : *batch) {
    const Request tell(item);
    tell.expect_keys({"id", "loss"});
    tells.push_back({tell.whole("id"), tell.number("loss")});
  }
  return tells;
}

void dispatch(Study& study, const Request& request, const Reply& reply) {
  const Json* named = request.find("op");
  const std::string op =
      named != nullptr && named->is_string() ? lowercase(trimmed(named->get<std::string>())) : "";
  if (op == "ask") return answer_ask(study, request, reply);
  if (op == "tell") {
    study.tell_many(tells_of(request));
    return reply(kOk);
  }
  if (op == "abandon") {
    request.expect_keys({"op", "id"});
    study.abandon(request.whole("id"));
    return reply(kOk);
  }
  if (op != "status")
    refuse("unknown op '{}'; \"op\" must be ask, tell, abandon or status", excerpt(op));
  request.expect_keys({"op"});
  reply(to_json(study.status(), study));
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
    reply(error_json(error.what()));
  } catch (const std::bad_alloc&) {
    reply(error_json("out of memory; send a smaller batch"));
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
