// The fields that are stored, by their names in JSON. Only the JSON writer and reader include this.
//
// Each `fields` names a type's fields once, and is walked by both of them.
// A `field` must be there; an `extra` is left out when it is empty.
#pragma once

#include "model/manifest.hpp"
#include "model/record.hpp"
#include "model/turns.hpp"

namespace warpsweep::stored {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

void fields(auto& io, TableEntry& entry) {
  io.field("text", entry.text);
  io.field("value", entry.value);
}

void fields(auto& io, Parameter& parameter) {
  io.field("name", parameter.name);
  io.extra("help", parameter.help);
  io.field("default", parameter.preset);
  io.extra("min", parameter.min);
  io.extra("max", parameter.max);
  io.extra("choices", parameter.choices);
  io.extra("formula", parameter.formula);
  io.extra("file", parameter.is_file);
  io.extra("pattern", parameter.pattern);
  io.extra("table", parameter.table);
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
  io.extra("launcher", variant.is_launcher);
  io.extra("on_cpu", variant.is_on_cpu);
  io.extra("python", variant.is_python);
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

void fields(auto& io, FolderLink& link) {
  io.field("path", link.path);
  io.field("target", link.target);
}

void fields(auto& io, Source& source) {
  io.field("root", source.root);
  io.field("files", source.files);
  io.extra("include_folders", source.include_folders);
  io.extra("flags", source.flags);
  io.extra("pre_includes", source.pre_includes);
  io.extra("links", source.links);
  io.extra("further_files", source.further_files);
  io.extra("unroll_names", source.unroll_names);
  io.extra("variant_files", source.variant_files);
  io.extra("python_files", source.python_files);
  io.extra("python_libraries", source.python_libraries);
}

void fields(auto& io, DataFile& file) {
  io.field("name", file.name);
  io.field("hash", file.hash);
  io.field("type", file.type);
  io.field("count", file.count);
  io.extra("shape", file.shape);
}

void fields(auto& io, Plugin& plugin) {
  io.field("name", plugin.name);
  io.field("file", plugin.file);
  io.field("hash", plugin.hash);
  io.field("benchmarks", plugin.benchmarks);
  io.extra("source", plugin.source);
  io.extra("described", plugin.is_described);
  io.extra("emulator_hash", plugin.emulator_hash);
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
  io.extra("tolerance", measure.tolerance.limits);
  io.extra("matched", measure.tolerance.matched);
  io.extra("drop", measure.drop);
  io.extra("no_playoff", measure.skips_playoff);
  io.extra("audit", measure.audit);
  io.extra("skipped_passes", measure.skipped_passes);
  io.extra("energy", measure.energy);
  io.extra("counters", measure.counters);
  io.extra("further_counters", measure.further_counters);
}

void fields(auto& io, FileAxis& axis) {
  io.field("sweep", axis.sweep);
  io.field("name", axis.name);
  io.field("values", axis.values);
}

void fields(auto& io, Search& search) {
  io.extra("cases", search.cases);
  io.extra("seconds", search.seconds);
  io.field("metric", search.objective.metric);
  io.field("maximize", search.objective.maximizes);
  io.field("strategy", search.strategy);
  io.field("parallel", search.parallel);
  io.field("problems", search.problems);
  io.extra("file_axes", search.file_axes);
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
  io.extra("search", manifest.search);
  io.extra("commit", manifest.commit.hash);
  io.extra("commit_edited", manifest.commit.is_edited);
}

void fields(auto& io, Job& job) {
  io.format();
  io.field("id", job.id);
  io.extra("cluster", job.cluster);
  io.field("options", job.options);
  io.extra("folder", job.folder);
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

void fields(auto& io, Proposal& proposal) {
  fields(io, proposal.which);
  io.field("space", proposal.configuration.space);
  io.field("point", proposal.configuration.point);
}

void fields(auto& io, Batch& batch) {
  io.format();
  io.field("cases", batch.proposals);
  io.field("combinations", batch.size.combinations);
  io.field("legal", batch.size.legal);
  io.extra("estimated", batch.size.is_estimate);
  io.field("seconds", batch.seconds);
  io.extra("spent_budget", batch.spent_budget);
  io.extra("exhausted", batch.is_exhausted);
  io.extra("model", batch.model);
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
  io.extra("estimate", access.is_estimate);
}

void fields(auto& io, LineProfile& line) {
  io.field("file", line.file);
  io.field("line", line.line);
  io.extra("instructions", line.instructions);
  io.extra("lanes", line.lanes);
  io.extra("local_sectors", line.local_sectors);
  io.extra("stalls", line.stalls);
  io.extra("idle", line.idle);
  io.extra("work", line.work);
  io.extra("narrow_accesses", line.narrow_accesses);
}

void fields(auto& io, Profile& profile) {
  io.field("unit_seconds", profile.unit_seconds);
  io.field("busiest_sm_seconds", profile.busiest_sm_seconds);
  io.field("mean_sm_seconds", profile.mean_sm_seconds);
  io.field("occupancy", profile.occupancy);
  io.field("lines", profile.lines);
}

void fields(auto& io, Operation& operation) {
  io.field("label", operation.label);
  io.field("stream", operation.stream);
  io.field("start", operation.start);
  io.field("end", operation.end);
}

void fields(auto& io, Accuracy& accuracy) {
  io.field("buffer", accuracy.buffer);
  io.extra("tolerance", accuracy.tolerance);
  io.extra("epsilon", accuracy.epsilon);
  io.extra("mean", accuracy.mean);
  io.extra("allowed", accuracy.allowed);
  io.extra("worst", accuracy.worst);
  io.extra("lean", accuracy.lean);
  io.extra("from_reference", accuracy.is_from_reference);
}

void fields(auto& io, Fingerprint& fingerprint) {
  io.field("size", fingerprint.size);
  io.field("pattern", fingerprint.pattern);
}

void fields(auto& io, OtherContents& contents) {
  io.field("reals", contents.is_for_reals);
  io.field("low", contents.low);
  io.field("high", contents.high);
}

void fields(auto& io, Trial& trial) {
  io.extra("other_seed", trial.alteration.has_other_seed);
  io.extra("contents", trial.alteration.contents);
  io.extra("fence", trial.alteration.fence);
  io.extra("fenced_buffer", trial.alteration.fenced_buffer);
  io.extra("no_answers", trial.alteration.has_no_answers);
  io.extra("answers_for", trial.alteration.answers_for);
  io.extra("extreme", trial.has_extreme_contents);
  io.extra("keeps_contents", trial.keeps_contents);
  io.extra("lists_kernels", trial.lists_kernels);
  io.extra("disturbed", trial.is_disturbed);
  io.extra("emulated", trial.is_emulated);
  io.extra("samples_blocks", trial.samples_blocks);
  io.field("seconds", trial.seconds);
  io.extra("leeway", trial.leeway);
}

void fields(auto& io, LaunchedKernel& kernel) {
  io.field("name", kernel.name);
  io.field("grid", kernel.grid);
  io.field("block", kernel.block);
  io.field("launches", kernel.launches);
  io.extra("registers", kernel.registers);
  io.extra("shared_bytes", kernel.shared_bytes);
  io.extra("occupancy", kernel.occupancy);
  io.extra("triton", kernel.is_triton);
  io.extra("ptx", kernel.ptx);
}

void fields(auto& io, PassResult& result) {
  io.field("pass", result.pass);
  io.field("result", result.end);
  io.extra("why", result.why);
  io.extra("avoidable", result.is_avoidable);
}

void fields(auto& io, Conviction& conviction) {
  io.field("on", conviction.which);
  io.field("trial", conviction.trial);
}

void fields(auto& io, Audit& audit) {
  io.field("passes", audit.passes);
  io.extra("conviction", audit.conviction);
}

void fields(auto& io, Outcome& outcome) {
  io.extra("grid", outcome.grid);
  io.extra("block", outcome.block);
  io.extra("dynamic_shared_bytes", outcome.dynamic_shared_bytes);
  io.extra("kernel", outcome.kernel);
  io.extra("launch_hash", outcome.launch_hash);
  io.field("status", outcome.status);
  io.field("verified", outcome.verified);
  io.field("message", outcome.message);
  io.extra("cause", outcome.cause);
  io.field("warnings", outcome.warnings);
  io.extra("notes", outcome.notes);
  io.field("metrics", outcome.metrics);
  io.extra("accuracy", outcome.accuracy);
  io.extra("fingerprint", outcome.fingerprint);
  io.extra("occupancy_limit", outcome.occupancy_limit);
  io.extra("flop_type", outcome.flop_type);
  io.field("samples", outcome.samples);
  io.extra("ungated", outcome.is_ungated);
  io.extra("shared_gpu", outcome.was_gpu_shared);
  io.extra("timeline", outcome.timeline);
  io.extra("engine", outcome.engine);
  io.extra("accesses", outcome.accesses);
  io.extra("profile", outcome.profile);
  io.extra("also_verified_on", outcome.also_verified_on);
  io.extra("audit", outcome.audit);
  io.extra("kernels", outcome.kernels);
}

void fields(auto& io, Turn& turn) {
  io.field("number", turn.number);
  io.field("samples", turn.samples);
  io.extra("ungated", turn.is_ungated);
  io.extra("retimed", turn.is_retimed);
}

void fields(auto& io, PlayoffResult& result) {
  io.field("records_hash", result.contest);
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

inline auto words_for(Status /*any*/) { return status_names; }
inline auto words_for(Lean /*any*/) {
  return std::array<std::string_view, 5>{"none", "inward", "outward", "down", "up"};
}
inline auto words_for(EndCause /*any*/) {
  return std::to_array<std::string_view>({"other", "gpu_only", "out_of_memory", "too_large_to_emulate",
                                          "doubtful_check", "stray_access", "stray_shared_access", "shared_race",
                                          "global_race", "finding", "machine_trouble"});
}
inline auto words_for(AuditScope /*any*/) { return audit_scope_names; }
inline auto words_for(AuditPass /*any*/) { return audit_pass_names; }
inline auto words_for(PassResult::End /*any*/) { return pass_end_names; }
inline auto words_for(Fence /*any*/) { return fence_names; }
inline auto words_for(DeviceKind /*any*/) { return device_kind_names; }
inline auto words_for(AccessKind /*any*/) { return access_kind_names; }
inline auto words_for(MemorySpace /*any*/) { return std::array<std::string_view, 2>{"global", "shared"}; }
inline auto words_for(Role /*any*/) { return std::array<std::string_view, 2>{"contender", "yardstick"}; }
inline auto words_for(Strategy /*any*/) { return strategy_names; }
inline auto words_for(Cache /*any*/) { return cache_names; }
inline auto words_for(TimerKind /*any*/) { return timer_names; }
inline auto words_for(LaunchKind /*any*/) { return std::array<std::string_view, 3>{"any", "covers", "own"}; }

}  // namespace warpsweep::stored
