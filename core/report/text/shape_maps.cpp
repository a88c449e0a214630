#include "report/text/shape_maps.hpp"

#include <unordered_map>

#include "report/text/columns.hpp"

namespace warpsweep {

std::map<std::string, ShapeMap> shape_maps(const Contest& contest) {
  constexpr size_t most_contenders = 100;
  constexpr size_t fewest_cases = 3;
  std::unordered_map<uint64_t, size_t> counts;
  for (const Entry& entry : contest.entries) ++counts[entry.summary->contender];
  std::set<uint64_t> chosen;
  std::map<std::string, ShapeMap> maps;
  for (const Entry& entry : contest.entries) {
    const uint64_t contender = entry.summary->contender;
    if (counts[contender] >= fewest_cases && chosen.size() < most_contenders) chosen.insert(contender);
    if (!chosen.contains(contender) || !entry.summary->has_time()) continue;
    const Record record = entry.summary->read();
    const Outcome& outcome = record.outcome;
    if (!record.which.launch || !outcome.grid || !outcome.block) continue;
    const std::string& grid = record.which.launch->grid;
    ShapeMap& map = maps[contender_name(record)];
    map.rows[{grid == "auto" ? Dim3{UINT64_MAX} : *outcome.grid, grid}][*outcome.block] = entry;
    map.blocks.insert(*outcome.block);
  }
  return maps;
}

}  // namespace warpsweep
