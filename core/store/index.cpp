#include "store/index.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/json.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr uint32_t unplanned = UINT32_MAX;
constexpr size_t most_open_files = 64;

AttemptStatus status_in(const Summary& summary) { return {summary.attempt, summary.status}; }

void take_times_from(const Record& finalist, Record& record) {
  record.playoff = finalist.playoff;
  record.outcome.metrics = finalist.outcome.metrics;
  record.outcome.samples = finalist.outcome.samples;
}

void take_audit_from(Record audited, Record& record) {
  record.outcome.audit = std::move(audited.outcome.audit);
  record.outcome.notes = std::move(audited.outcome.notes);
}

void take_profile_from(Record profiled, Record& record) {
  if (record.outcome.status != Status::ok || profiled.device.name != record.device.name) return;
  record.outcome.profile = std::move(profiled.outcome.profile);
  record.outcome.accesses = std::move(profiled.outcome.accesses);
}

class StoredRecords final : public RecordIndex {
 public:
  StoredRecords(Run run, const std::unordered_set<uint64_t>* only)
      : RecordIndex(run.manifest().objective()),
        run_(std::move(run)),
        records_(run_, run_.records_folder(), only),
        playoffs_(run_, run_.playoffs_folder(), only),
        audits_(run_, run_.audits_folder(), only),
        profiles_(run_, run_.profiles_folder(), only) {
    Numbers numbers;
    records_.read_all([&](const Record& record, RecordPlace place) { merge(summarise(record, place), numbers); });
    playoffs_.read_all([&](const Record& finalist, RecordPlace place) { add_playoff(finalist, place, numbers); });
    audits_.read_all([&](const Record& audited, RecordPlace place) { add_audit(audited, place, numbers); });
    profiles_.read_all([&](const Record& profiled, RecordPlace place) { profile_lines_[profiled.which.id] = place; });
    if (only == nullptr) put_in_plan_order(numbers);
    agree_on_timers();
  }

  [[nodiscard]] Record read(const Summary& summary) const override {
    Record record = read_at(records_, summary.place);
    if (const auto playoff = playoff_lines_.find(summary.id); playoff != playoff_lines_.end())
      take_times_from(read_at(playoffs_, playoff->second.place), record);
    if (const auto audit = audit_lines_.find(summary.id); audit != audit_lines_.end())
      take_audit_from(read_at(audits_, audit->second), record);
    if (const auto profile = profile_lines_.find(summary.id); profile != profile_lines_.end())
      take_profile_from(read_at(profiles_, profile->second), record);
    // A run's plugins never change, so such a case was only lucky the second time.
    if (const auto wrong = once_wrong_.find(summary.id); wrong != once_wrong_.end() && summary.status == Status::ok)
      record.outcome.warnings.push_back("an earlier attempt was wrong: " +
                                        read_at(records_, wrong->second).outcome.message);
    return record;
  }

  void for_each_case(const CaseVisitor& visit) const override {
    auto next = summaries().begin();
    run_.for_each_case([&](const Case& which, uint64_t /*position*/) {
      visit(which, next != summaries().end() && next->id == which.id ? &*next++ : nullptr);
    });
  }

 private:
  using Numbers = std::unordered_map<uint64_t, uint32_t>;  // From a case's id to its place among the summaries.

  struct PlayoffLine {
    RecordPlace place;
    std::optional<PlayoffResult> result;
  };

  void merge(Summary summary, Numbers& numbers) {
    const auto [found, is_first] = numbers.try_emplace(summary.id, summaries().size());
    if (is_first) return summaries_to_fill().push_back(summary);
    Summary& winner = summaries_to_fill()[found->second];
    if (status_in(summary) > status_in(winner)) std::swap(summary, winner);
    if (summary.status == Status::wrong) once_wrong_.try_emplace(summary.id, summary.place);
  }

  void add_playoff(const Record& finalist, RecordPlace place, const Numbers& numbers) {
    const auto found = numbers.find(finalist.which.id);
    if (found == numbers.end()) return;
    Summary& winner = summaries_to_fill()[found->second];
    Summary timed_again = summarise(finalist, winner.place);
    if (status_in(timed_again) != status_in(winner)) return;
    const PlayoffLine& line = playoff_lines_[winner.id] = {place, finalist.playoff};
    timed_again.labels = winner.labels;  // The playoff may have been on another card.
    timed_again.playoff = line.result ? &*line.result : nullptr;
    winner = timed_again;
  }

  void add_audit(const Record& audited, RecordPlace place, const Numbers& numbers) {
    const auto found = numbers.find(audited.which.id);
    if (found == numbers.end()) return;
    Summary& winner = summaries_to_fill()[found->second];
    const Summary with_audit = summarise(audited, place);
    if (status_in(with_audit) != status_in(winner)) return;
    audit_lines_[winner.id] = place;
    winner.is_audited = with_audit.is_audited;
    winner.has_doubts = with_audit.has_doubts;
  }

  void put_in_plan_order(const Numbers& numbers) {
    std::deque<Summary>& all = summaries_to_fill();
    for (Summary& summary : all) summary.position = unplanned;
    run_.for_each_case_id([&](uint64_t id, uint64_t position) {
      if (const auto found = numbers.find(id); found != numbers.end())
        all[found->second].position = std::min(all[found->second].position, static_cast<uint32_t>(position));
    });
    if (!std::ranges::is_sorted(all, {}, &Summary::position)) std::ranges::sort(all, {}, &Summary::position);
    if (const size_t strays = std::erase_if(all, [](const Summary& one) { return one.position == unplanned; })) {
      notice(fmt::format("{} holds records of {} outside its plan, which are left out", run_.folder().string(),
                         counted(strays, "case")));
    }
  }

  Record read_at(const RecordReader& reader, const RecordPlace& place) const {
    const std::filesystem::path& path = reader.file_of(place);
    if (open_files_.size() > most_open_files) open_files_.clear();
    Descriptor& file = open_files_[&path];
    if (file.get() < 0) file = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string line(place.length, ' ');
    if (file.get() < 0 || pread(file.get(), line.data(), line.size(), static_cast<off_t>(place.offset)) < 0)
      fail_to("read", path);
    try {
      return from_json_text<Record>(line);
    } catch (const MalformedJson&) {
      throw UserError(fmt::format("{} was changed while it was being read; try again", path.string()));
    }
  }

  Run run_;
  RecordReader records_, playoffs_, audits_, profiles_;
  std::unordered_map<uint64_t, PlayoffLine> playoff_lines_;
  std::unordered_map<uint64_t, RecordPlace> once_wrong_, audit_lines_, profile_lines_;
  mutable std::map<const std::filesystem::path*, Descriptor> open_files_;
};

}  // namespace

std::shared_ptr<const RecordIndex> read_index(const Run& run, const std::unordered_set<uint64_t>* only) {
  return std::make_shared<StoredRecords>(run, only);
}

}  // namespace warpsweep
