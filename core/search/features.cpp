#include "search/features.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "model/text.hpp"
#include "plan/binding.hpp"

namespace warpsweep {
namespace {

constexpr uint32_t most_tabled_values = 1 << 16;
constexpr float absent = -2;

enum FirstFeatures : size_t { problem_feature, variant_feature, space_feature };

bool is_power_of_two(const Value& value) {
  const auto* number = std::get_if<int64_t>(&value);
  return number != nullptr && *number > 0 && std::has_single_bit(static_cast<uint64_t>(*number));
}

// Numbers by their size, whether whole or real, and then words.
struct InOrder {
  bool operator()(const Value& a, const Value& b) const {
    return is_word(a) || is_word(b) ? a < b : to_real(a, {}, "") < to_real(b, {}, "");
  }
};

// A value that depends on other axes, or on the device, is known only by its position.
std::vector<std::vector<Value>> values_along(const Space& space, size_t choice, size_t dimension) {
  const bool is_constant = space.dimensions()[dimension].values.names().empty();
  Binding binding(space);
  std::vector<std::vector<Value>> values;
  for (uint32_t i = 0; i < space.choices()[choice].size; ++i) {
    binding.set(choice, i);
    try {
      values.push_back(is_constant ? binding.value_of(dimension) : std::vector<Value>{static_cast<double>(i)});
    } catch (const UserError&) {
      values.push_back({""});  // A condition rules it out.
    }
  }
  return values;
}

Value volume_of(const std::vector<Value>& sides) {
  double volume = 1;
  for (const Value& side : sides) volume *= is_word(side) ? 1 : to_real(side, {}, "");
  return volume;
}

}  // namespace

Features::Features(const SearchSpace& space, const std::string& task)
    : priors_{0.1, 1, 0.05}, sources_(space.spaces().size()) {
  std::map<std::string, std::vector<Column>> columns;
  std::map<const Variant*, size_t> variants;
  size_t most_choices = 1;
  for (size_t index = 0; index < space.spaces().size(); ++index) {
    const Space& one = space.spaces()[index];
    variants_.push_back(static_cast<float>(variants.try_emplace(&one.variant(), index).first->second));
    if (!same_name(one.benchmark().task, task)) continue;
    add_columns(columns, one, index);
    most_choices = std::max(most_choices, one.knob_choices().size());
  }
  // However many axes there are, two configurations taken at random start out about equally unlike.
  const double share = 2.5 / static_cast<double>(std::max<size_t>(most_choices, 3));
  for (const auto& [name, of_name] : columns) add_features(of_name, share);
}

void Features::add_columns(std::map<std::string, std::vector<Column>>& columns, const Space& space, size_t index) {
  for (const size_t choice : space.knob_choices()) {
    const uint32_t size = space.choices()[choice].size;
    for (const size_t dimension : space.choices()[choice].dimensions) {
      const std::string& name = space.dimensions()[dimension].name;
      if (size > most_tabled_values) {
        columns[name + " by position"].push_back({index, choice, size, {}});
        continue;
      }
      const std::vector<std::vector<Value>> values = values_along(space, choice, dimension);
      const auto add = [&](const std::string& part, const auto& value_of) {
        Column& column =
            columns[std::string(name).append(" ").append(part)].emplace_back(Column{index, choice, size, {}});
        std::ranges::transform(values, std::back_inserter(column.values), value_of);
      };
      const size_t sides = std::ranges::max(values, {}, &std::vector<Value>::size).size();
      for (size_t side = 0; side < sides; ++side) {
        add(std::to_string(side),
            [&](const std::vector<Value>& one) { return side < one.size() ? one[side] : Value(int64_t{1}); });
      }
      if (sides > 1) add("volume", volume_of);
    }
  }
}

void Features::add_features(const std::vector<Column>& columns, double share) {
  std::map<Value, float, InOrder> ranks;
  for (const Column& column : columns) {
    for (const Value& value : column.values) ranks.try_emplace(value);
  }
  float rank = 0;
  size_t powers = 0;
  size_t numbers = 0;
  for (auto& [value, its_rank] : ranks) {
    its_rank = rank++;
    powers += is_power_of_two(value) ? 1 : 0;
    numbers += is_word(value) ? 0 : 1;
  }
  const auto add = [&](double prior, const auto& feature_of) {
    for (const Column& column : columns) {
      Source& source = sources_[column.space].emplace_back(Source{column.choice, count(), {}, column.size});
      std::ranges::transform(column.values, std::back_inserter(source.by_position), feature_of);
    }
    priors_.push_back(prior * share);
  };
  if (ranks.size() > 1)
    add(numbers == 0 && ranks.size() > 2 ? 0.4 : 0.05, [&](const Value& one) { return ranks.at(one); });
  if (numbers > 2 || ranks.empty()) add(1, [&](const Value& one) { return ranks.at(one) / (rank - 1); });
  if (numbers > 3 && powers > 1 && powers < numbers) {
    powers_of_two_.push_back(count());
    add(0.3, [](const Value& one) { return is_power_of_two(one) ? 1.0F : 0.0F; });
  }
}

void Features::write(const Configuration& configuration, bool is_teachers, std::span<float> features) const {
  std::ranges::fill(features, absent);
  features[problem_feature] = is_teachers ? 1 : 0;
  features[variant_feature] = variants_[configuration.space];
  features[space_feature] = static_cast<float>(configuration.space);
  for (const Source& source : sources_[configuration.space]) {
    const uint32_t position = configuration.point[source.choice];
    features[source.feature] = source.by_position.empty()
                                   ? static_cast<float>(position) / static_cast<float>(source.size - 1)
                                   : source.by_position[position];
  }
}

}  // namespace warpsweep
