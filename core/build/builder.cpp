#include "build/builder.hpp"

#include <sys/resource.h>

#include <cstdlib>
#include <set>

#include "build/diagnostics.hpp"
#include "build/python_source.hpp"
#include "build/source.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"
#include "python/fork_server.hpp"
#include "spec/expression.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr char build_ended = 'b';
constexpr char cannot_build = 'x';

constexpr double longest_build_seconds = 1800;
constexpr int lowest_priority = 19;

bool is_built_already(const Recipe& recipe) { return recipe.source && language_of(*recipe.source) == Language::cubin; }

// Python's builds depend on whatever the source imports, so they are remembered only by the process.
std::set<uint64_t>& python_keys_built() {
  static std::set<uint64_t> keys;
  return keys;
}

// The reply is empty, or a status and a message. After a crash it is empty too, and the worker meets the fault itself.
Build build_python(const Recipe& recipe) {
  const std::string reply = run_python_task(recipe.source->python_libraries, "build",
                                            "[" + python_part_of(*recipe.source) + "," + recipe.generated + "]");
  if (reply.empty()) return {};
  return {reply.starts_with("skipped\n") ? Status::skipped : Status::failed, reply.substr(reply.find('\n') + 1), ""};
}

std::optional<size_t> asked_jobs() {
  const Text asked{environment("WARPSWEEP_BUILD_JOBS"), {"WARPSWEEP_BUILD_JOBS"}};
  if (asked.text.empty()) return {};
  const int64_t jobs = read_integer(asked, "it");
  if (jobs < 1) asked.where.fail("it must be at least 1");
  return static_cast<size_t>(jobs);
}

}  // namespace

uint64_t Builder::key_of(const Recipe& recipe) {
  if (recipe.target == Target::python) return hash_of(recipe.generated);
  return hash_of(is_built_already(recipe) ? hash_of_source(*recipe.source) : compiler_.fingerprint(recipe));
}

// A library's entry is keyed by its objects' bytes too, since only the objects' own entries watch the system's headers.
uint64_t Builder::key_in_cache(const Recipe& recipe, const std::vector<Build>& objects) {
  uint64_t key = key_of(recipe);
  for (const Build& object : objects) key = random_bits(key, std::hash<std::string>{}(object.binary));
  return key;
}

std::optional<Build> Builder::find(const Recipe& recipe) {
  if (recipe.target == Target::python)
    return python_keys_built().contains(key_of(recipe)) ? std::optional(Build{}) : std::nullopt;
  if (is_built_already(recipe)) return Build{Status::ok, "", recipe.source->files.front().text};
  std::vector<Build> objects;
  for (const Recipe& object : recipe.objects) {
    std::optional<Build> found = find(object);
    if (!found || found->status != Status::ok) return found;
    objects.push_back(*std::move(found));
  }
  std::optional<Build> found = cache_.find(key_in_cache(recipe, objects));
  if (found) note(*found);
  return found;
}

Build Builder::get(const Recipe& recipe) {
  if (recipe.target == Target::python) return build_python(recipe);
  if (std::optional<Build> found = find(recipe)) return *std::move(found);
  std::vector<Build> objects;
  for (const Recipe& object : recipe.objects) {
    if (objects.emplace_back(get(object)).status != Status::ok) return objects.back();
  }
  const auto started = std::filesystem::file_time_type::clock::now();
  Compiled compiled = objects.empty() ? compiler_.compile(recipe) : compiler_.link(recipe, objects);
  if (rusage compilers{}; getrusage(RUSAGE_CHILDREN, &compilers) == 0)
    compiled.build.peak_bytes = static_cast<uint64_t>(compilers.ru_maxrss) * 1024;
  if (compiled.system_headers)
    cache_.store(key_in_cache(recipe, objects), compiled.build, *compiled.system_headers, started);
  return std::move(compiled.build);
}

size_t builds_that_fit(unsigned cores, uint64_t free_bytes, uint64_t peak_bytes) {
  constexpr uint64_t assumed_bytes = uint64_t{1} << 30;
  // A quarter more, since the next configuration may be larger, and the workers need memory too.
  const uint64_t each = peak_bytes == 0 ? assumed_bytes : peak_bytes + peak_bytes / 4;
  return std::clamp<size_t>(free_bytes / each, 1, cores);
}

BuildPool::BuildPool(Priority priority) : priority_(priority), asked_jobs_(asked_jobs()) {}

size_t BuildPool::most_jobs() const {
  return asked_jobs_.value_or(builds_that_fit(cores_, free_bytes_, builder_.peak_bytes()));
}

void BuildPool::start(const Recipe& recipe) {
  // The server must be this process's, to outlast the job.
  if (recipe.target == Target::python) start_importing(recipe.source->python_libraries);
  Job& job = jobs_.emplace_back(builder_.key_of(recipe), [&](Channel& parent) {
    if (priority_ == Priority::lowest) setpriority(PRIO_PROCESS, 0, lowest_priority);
    setenv("TMPDIR", folder_.path().c_str(), 1);
    try {
      parent.send({build_ended, encode_build(builder_.get(recipe))});
    } catch (const std::exception& error) {
      parent.send({cannot_build, error.what()});
    }
  });
  job.is_python = recipe.target == Target::python;
}

std::vector<BuildPool::Finished> BuildPool::take_finished() {
  std::vector<Finished> finished;
  jobs_.remove_if([&](Job& job) {
    const bool has_answered = job.child.channel().ready({});
    if (!has_answered && job.since_start.seconds() < longest_build_seconds) return false;
    const std::optional<Message> answer = has_answered ? job.child.channel().receive() : std::nullopt;
    if (answer && answer->tag == cannot_build) throw UserError(answer->body);
    const Build lost = has_answered ? troubled_build("the compiler " + job.child.stop().text)
                                    : Build{Status::failed, "the compiler took over half an hour", ""};
    finished.push_back({job.key, decode_build(answer ? answer->body : "").value_or(lost)});
    builder_.note(finished.back().build);
    if (job.is_python && finished.back().build.status == Status::ok) python_keys_built().insert(job.key);
    return true;
  });
  return finished;
}

std::vector<Channel*> BuildPool::channels() {
  std::vector<Channel*> all;
  all.reserve(jobs_.size());
  for (Job& job : jobs_) all.push_back(&job.child.channel());
  return all;
}

std::vector<Build> BuildPool::build_all(const std::vector<Recipe>& recipes) {
  const DeferredStop until_the_folder_is_removed;
  // Libraries share objects, which are compiled first, each once and all in parallel.
  std::vector<Recipe> objects;
  for (const Recipe& recipe : recipes) std::ranges::copy(recipe.objects, std::back_inserter(objects));
  if (!objects.empty()) {
    std::ranges::copy_if(recipes, std::back_inserter(objects), [](const Recipe& one) { return one.objects.empty(); });
    build_all(objects);
  }

  std::map<uint64_t, Build> builds;
  for (auto next = recipes.begin(); next != recipes.end() || running() > 0;) {
    for (; next != recipes.end() && has_room(); ++next) {
      const auto [entry, is_new] = builds.try_emplace(builder_.key_of(*next));
      if (!is_new) continue;
      if (std::optional<Build> found = builder_.find(*next)) {
        entry->second = *std::move(found);
      } else {
        start(*next);
      }
    }
    if (running() > 0) Channel::any_ready(channels(), std::chrono::milliseconds(100));
    stop_if_asked();
    for (Finished& finished : take_finished()) builds[finished.key] = std::move(finished.build);
  }
  return transformed(recipes, [&](const Recipe& recipe) { return builds.at(builder_.key_of(recipe)); });
}

}  // namespace warpsweep
