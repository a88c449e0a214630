#include "model/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/error.hpp"
#include "model/manifest.hpp"
#include "model/record.hpp"
#include "model/text.hpp"
#include "model/turns.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

// Each `fields` names a type's fields once, and is walked by both a Writer and a Reader.
// A `field` must be there; an `extra` is left out when it is empty.

void fields(auto& io, Parameter& parameter) {
  io.field("name", parameter.name);
  io.extra("help", parameter.help);
  io.field("default", parameter.preset);
  io.extra("min", parameter.min);
  io.extra("max", parameter.max);
  io.extra("choices", parameter.choices);
  io.extra("formula", parameter.formula);
  io.extra("file", parameter.is_file);
}

void fields(auto& io, Variant& variant) {
  io.field("name", variant.name);
  io.extra("help", variant.help);
  io.field("launch", variant.launch_kind);
  io.field("block", variant.block);
  io.field("role", variant.role);
  io.extra("gpu_only", variant.gpu_only);
  io.extra("waits_on_host", variant.waits_on_host);
  io.extra("timeline", variant.timeline);
  io.extra("reference", variant.is_reference);
  io.extra("knobs", variant.knobs);
}

void fields(auto& io, MetricDescription& metric) {
  io.field("name", metric.name);
  io.extra("help", metric.help);
}

void fields(auto& io, Benchmark& benchmark) {
  io.field("name", benchmark.name);
  io.extra("help", benchmark.help);
  io.field("task", benchmark.task);
  io.field("params", benchmark.params);
  io.field("variants", benchmark.variants);
  io.extra("metrics", benchmark.metrics);
  io.extra("define", benchmark.macros);
}

void fields(auto& io, SourceFile& file) {
  io.field("path", file.path);
  io.field("hash", file.hash);
}

void fields(auto& io, Source& source) {
  io.field("root", source.root);
  io.field("files", source.files);
  io.extra("include_folders", source.include_folders);
  io.extra("flags", source.flags);
}

void fields(auto& io, DataFile& file) {
  io.field("name", file.name);
  io.field("hash", file.hash);
  io.field("type", file.type);
  io.field("count", file.count);
}

void fields(auto& io, Plugin& plugin) {
  io.field("name", plugin.name);
  io.field("file", plugin.file);
  io.field("hash", plugin.hash);
  io.field("benchmarks", plugin.benchmarks);
  io.extra("source", plugin.source);
  io.extra("described", plugin.is_described);
}

void fields(auto& io, Tolerance& tolerance) {
  io.field("absolute", tolerance.absolute);
  io.field("relative", tolerance.relative);
}

void fields(auto& io, Measure& measure) {
  io.field("cache", measure.cache);
  io.extra("timer", measure.timer);
  io.field("precision", measure.precision);
  io.field("budget", measure.budget);
  io.field("timeout", measure.timeout);
  io.field("seed", measure.seed);
  io.extra("tolerance", measure.tolerance);
  io.extra("no_playoff", measure.skips_playoff);
  io.extra("energy", measure.energy);
  io.extra("counters", measure.counters);
  io.extra("further_counters", measure.further_counters);
}

void fields(auto& io, Manifest& manifest) {
  io.format(&manifest.format);
  io.field("name", manifest.name);
  io.field("description", manifest.description);
  io.field("created", manifest.created);
  io.field("version", manifest.version);
  io.field("spec_file", manifest.spec_file);
  io.field("spec", manifest.spec_text);
  io.field("overrides", manifest.overrides);
  io.field("device", manifest.device_kind);
  io.extra("fell_back", manifest.fell_back);
  io.field("measure", manifest.measure);
  io.extra("baseline", manifest.baselines);
  io.extra("expect", manifest.claims);
  io.extra("slurm", manifest.sbatch_options);
  io.field("cases", manifest.case_count);
  io.field("plugins", manifest.plugins);
  io.extra("data", manifest.data);
}

void fields(auto& io, Job& job) {
  io.format();
  io.field("id", job.id);
  io.extra("cluster", job.cluster);
  io.field("options", job.options);
}

void fields(auto& io, DeviceInfo& device) {
  io.field("kind", device.kind);
  io.field("name", device.name);
  io.extra("uuid", device.uuid);
  io.extra("driver", device.driver);
  io.extra("compute_capability", device.compute_capability);
  io.extra("sms", device.sms);
  io.extra("l2_bytes", device.l2_bytes);
  io.extra("peak_bandwidth", device.peak_bandwidth);
  io.extra("peak_sm_clock", device.peak_sm_clock);
}

void fields(auto& io, Case& which) {
  io.format();
  io.id("case", which.id);
  Problem problem = which.problem ? *which.problem : Problem{};
  io.field("benchmark", problem.benchmark);
  io.field("variant", which.variant);
  io.field("params", problem.params);
  if (!which.problem) which.problem = std::make_shared<Problem>(std::move(problem));
  io.field("knobs", which.knobs);
  Launch launch = which.launch.value_or(Launch{});
  io.object("launch", [&](auto& inner) {
    inner.extra("grid", launch.grid);
    inner.extra("block", launch.block);
  });
  if (!launch.block.empty()) which.launch = std::move(launch);
}

void fields(auto& io, Access& access) {
  io.field("file", access.file);
  io.field("line", access.line);
  io.field("column", access.column);
  io.field("kind", access.kind);
  io.field("space", access.space);
  io.field("requests", access.counts.requests);
  io.field("lanes", access.counts.lanes);
  io.extra("sectors", access.counts.sectors);
  io.extra("bytes", access.counts.bytes);
  io.extra("wavefronts", access.counts.wavefronts);
  io.extra("least_wavefronts", access.counts.least_wavefronts);
}

void fields(auto& io, Operation& operation) {
  io.field("label", operation.label);
  io.field("stream", operation.stream);
  io.field("start", operation.start);
  io.field("end", operation.end);
}

void fields(auto& io, Outcome& outcome) {
  io.extra("grid", outcome.grid);
  io.extra("block", outcome.block);
  io.extra("dynamic_shared_bytes", outcome.dynamic_shared_bytes);
  io.extra("kernel", outcome.kernel);
  io.field("status", outcome.status);
  io.field("verified", outcome.verified);
  io.field("message", outcome.message);
  io.field("warnings", outcome.warnings);
  io.field("metrics", outcome.metrics);
  io.extra("occupancy_limit", outcome.occupancy_limit);
  io.field("samples", outcome.samples);
  io.extra("ungated", outcome.is_ungated);
  io.extra("timeline", outcome.timeline);
  io.extra("accesses", outcome.accesses);
}

void fields(auto& io, Turn& turn) {
  io.field("number", turn.number);
  io.field("samples", turn.samples);
  io.extra("ungated", turn.is_ungated);
  io.extra("graph", turn.is_in_graph);
}

void fields(auto& io, PlayoffResult& result) {
  io.field("race", result.race);
  io.field("finalists", result.finalists);
  io.field("turns", result.turns);
  io.field("ratio", result.ratio);
  io.field("ranks_first", result.ranks_first);
}

void fields(auto& io, Record& record) {
  fields(io, record.which);
  io.field("task", record.task);
  io.field("role", record.role);
  io.field("attempt", record.attempt);
  fields(io, record.outcome);
  io.extra("playoff", record.playoff);
  io.field("device", record.device);
  io.object("plugin", [&](auto& inner) {
    inner.field("name", record.plugin_name);
    inner.field("hash", record.plugin_hash);
  });
  io.extra("method", record.method);
  io.field("host", record.host);
  io.field("job", record.job);
  io.field("at", record.at);
}

auto words_for(Status /*any*/) { return status_names; }
auto words_for(DeviceKind /*any*/) { return device_kind_names; }
auto words_for(AccessKind /*any*/) { return access_kind_names; }
auto words_for(MemorySpace /*any*/) { return std::array<std::string_view, 2>{"global", "shared"}; }
auto words_for(Role /*any*/) { return std::array<std::string_view, 2>{"contender", "yardstick"}; }
auto words_for(Cache /*any*/) { return cache_names; }
auto words_for(TimerKind /*any*/) { return timer_names; }
auto words_for(LaunchKind /*any*/) { return std::array<std::string_view, 3>{"any", "covers", "own"}; }

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
constexpr bool is_a<Template<Arguments...>, Template> = true;

class Writer {
 public:
  explicit Writer(int format) : format_(format) {}

  template <class T>
  Json encode(T& value) const {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Metrics>) {
      return Json(value);
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(words_for(value).at(static_cast<size_t>(value)));
    } else if constexpr (std::is_same_v<T, Value>) {
      return std::visit([](const auto& held) { return Json(held); }, value);
    } else if constexpr (std::is_same_v<T, Dim3>) {
      return Json::array({value.x, value.y, value.z});
    } else if constexpr (std::is_same_v<T, Settings>) {
      Json object = Json::object();
      for (Setting& setting : value) object[setting.name] = encode(setting.value);
      return object;
    } else if constexpr (is_a<T, std::optional>) {
      return encode(*value);
    } else if constexpr (is_a<T, std::vector>) {
      Json array = Json::array();
      for (auto& element : value) array.push_back(encode(element));
      return array;
    } else {
      Writer inner(format_);
      fields(inner, value);
      return std::move(inner.json_);
    }
  }

  template <class T>
  void field(const char* key, T& value) {
    json_[key] = encode(value);
  }
  template <class T>
  void extra(const char* key, T& value) {
    if (value != T{}) field(key, value);
  }
  void object(const char* key, const auto& walk) {
    Writer inner(format_);
    walk(inner);
    json_[key] = std::move(inner.json_);
  }
  void format(int* /*read*/ = nullptr) { json_["format"] = format_; }
  void id(const char* key, uint64_t value) { json_[key] = to_hex(value); }

 private:
  int format_;
  Json json_ = Json::object();
};

class Reader {
 public:
  explicit Reader(const Json& json) : json_(&expect(json, json.is_object(), "an object")) {}

  template <class T>
  static void decode(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, std::string>) {
      json.get_to(value);
    } else if constexpr (std::is_integral_v<T>) {
      const bool fits = json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                                  : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
      expect(json, fits, "a whole number in range").get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, json.get<std::string>());
      expect(json, found != words.end(), "a known word");
      value = static_cast<T>(found - words.begin());
    } else if constexpr (std::is_same_v<T, Value>) {
      if (json.is_number_integer()) return decode(json, value.template emplace<int64_t>());
      value = json.is_number() ? Value(json.get<double>()) : Value(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, Dim3>) {
      decode(json.at(0), value.x);
      decode(json.at(1), value.y);
      decode(json.at(2), value.z);
    } else if constexpr (std::is_same_v<T, Settings>) {
      for (const auto& item : expect(json, json.is_object(), "an object").items()) {
        decode(item.value(), value.emplace_back(Setting{item.key(), {}}).value);
      }
    } else if constexpr (std::is_same_v<T, Metrics>) {
      for (const auto& item : expect(json, json.is_object(), "an object").items())
        decode(item.value(), value[item.key()]);
    } else if constexpr (is_a<T, std::optional>) {
      decode(json, value.emplace());
    } else if constexpr (is_a<T, std::vector>) {
      for (const Json& element : expect(json, json.is_array(), "a list")) decode(element, value.emplace_back());
    } else {
      Reader inner(json);
      fields(inner, value);
    }
  }

  template <class T>
  void field(const char* key, T& value) {
    decode(json_->at(key), value);
  }
  template <class T>
  void extra(const char* key, T& value) {
    if (json_->contains(key)) field(key, value);
  }
  void object(const char* key, const auto& walk) {
    Reader inner(json_->at(key));
    walk(inner);
  }
  void format(int* read = nullptr) {
    int64_t found = 0;
    field("format", found);
    if (found > latest_run_format) {
      throw UserError(fmt::format("the run is in format {}, and this warpsweep reads up to format {}; upgrade it",
                                  found, latest_run_format));
    }
    if (read != nullptr) *read = static_cast<int>(std::max<int64_t>(found, first_run_format));
  }
  void id(const char* key, uint64_t& value) {
    const auto text = json_->at(key).get<std::string>();
    std::from_chars(text.data(), text.data() + text.size(), value, 16);
    expect(json_->at(key), to_hex(value) == text, "16 hexadecimal digits");
  }

 private:
  static const Json& expect(const Json& json, bool holds, const char* what) {
    if (!holds) throw MalformedJson(fmt::format("found a value of type {} where {} belongs", json.type_name(), what));
    return json;
  }

  const Json* json_;
};

// The library copies nested values by recursion, with no limit of its own.
void require_shallow(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string) depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (depth > deepest) throw MalformedJson(fmt::format("it nests more than {} levels deep", deepest));
  }
}

}  // namespace

template <class T>
std::string to_json_text(const T& value, int format) {
  T walked = value;
  return Writer(format).encode(walked).dump(std::is_same_v<T, Manifest> ? 2 : -1, ' ', false,
                                            Json::error_handler_t::replace);
}

template <class T>
T from_json_text(std::string_view text) {
  // The parser would take a zero byte for the end, and accept whatever followed it.
  if (text.find('\0') != std::string_view::npos) throw MalformedJson("it holds a zero byte");
  require_shallow(text);
  try {
    T value;
    Reader::decode(Json::parse(text), value);
    return value;
  } catch (const Json::exception& error) {
    throw MalformedJson(error.what());
  }
}

template std::string to_json_text(const Case&, int);
template std::string to_json_text(const Outcome&, int);
template std::string to_json_text(const DeviceInfo&, int);
template std::string to_json_text(const Record&, int);
template std::string to_json_text(const Plugin&, int);
template std::string to_json_text(const Manifest&, int);
template std::string to_json_text(const Job&, int);
template std::string to_json_text(const Turn&, int);
template Turn from_json_text(std::string_view);
template Case from_json_text(std::string_view);
template Outcome from_json_text(std::string_view);
template DeviceInfo from_json_text(std::string_view);
template Record from_json_text(std::string_view);
template Plugin from_json_text(std::string_view);
template Manifest from_json_text(std::string_view);
template Job from_json_text(std::string_view);

}  // namespace warpsweep
