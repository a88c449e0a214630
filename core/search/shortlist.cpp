#include "search/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "search/gaussian_process.hpp"
#include "search/random.hpp"

namespace warpsweep {
namespace {

using Eigen::Index;

// A fit costs the cube of this.
constexpr size_t most_examples = 256;
constexpr size_t most_teachers_examples = 96;
// A case must be expected to pass the best target by this much, which keeps the search from polishing one peak.
constexpr double least_gain = 0.3;

struct Example {
  const Configuration* configuration = nullptr;
  bool is_teachers = false;
  double gap = HUGE_VAL;  // From its own problem's best score, as a share of that. Two problems' gaps can be compared.
  double target = 0;
};

std::vector<Example> examples_of(const Observations& observations, bool is_teachers) {
  std::vector<Example> examples;
  std::optional<double> best;
  for (const auto& [configuration, score] : best_first(observations)) {
    if (!best) best = score;
    examples.push_back({configuration, is_teachers});
    if (score && best) examples.back().gap = (*score - *best) / (*best == 0 ? 1 : std::abs(*best));
  }
  return examples;
}

// It stretches the differences among the best, and less so those among the worst. Ties share their rank, and a failure
// ranks with the worst.
void set_targets(std::vector<Example>& examples, const std::vector<double>& sorted_gaps) {
  const auto count = static_cast<double>(sorted_gaps.size());
  for (Example& example : examples) {
    const auto [first, end] = std::equal_range(sorted_gaps.begin(), sorted_gaps.end(), example.gap);
    const double rank = static_cast<double>(first - sorted_gaps.begin()) + static_cast<double>(end - first) / 2;
    example.target = 0.5 * std::log(1.02 - rank / count) - std::log(rank / count);
  }
}

// Half are the best, and half are taken from the rest at random.
void thin_out(std::vector<Example>& examples, size_t most, Random& random) {
  if (examples.size() <= most) return;
  random.shuffle(examples, most / 2);
  examples.resize(most);
}

std::vector<Example> choose_examples(const Observations& own, const Observations& teachers, Random random) {
  std::vector<Example> examples = examples_of(own, false);
  std::vector<Example> lessons = own.size() < most_examples ? examples_of(teachers, true) : std::vector<Example>{};
  std::vector<double> gaps;
  for (const std::vector<Example>* some : {&examples, &lessons}) {
    for (const Example& example : *some) {
      if (example.gap < HUGE_VAL) gaps.push_back(example.gap);
    }
  }
  std::ranges::sort(gaps);
  set_targets(examples, gaps);
  set_targets(lessons, gaps);
  thin_out(examples, most_examples, random);
  thin_out(lessons, std::min(most_teachers_examples, most_examples - examples.size()), random);
  examples.insert(examples.end(), lessons.begin(), lessons.end());
  return examples;
}

FeatureRows rows_of(const Features& features, const std::vector<Example>& examples) {
  Eigen::MatrixXf columns(static_cast<Index>(features.count()), std::ssize(examples));
  for (Index i = 0; const Example& example : examples)
    features.write(*example.configuration, example.is_teachers, {columns.col(i++).data(), features.count()});
  return columns.transpose();
}

GaussianProcess fit_to(const std::vector<Example>& examples, const Features& features,
                       const std::vector<double>& model) {
  Eigen::VectorXd targets(std::ssize(examples));
  std::ranges::transform(examples, targets.begin(), &Example::target);
  return {rows_of(features, examples), targets, features.priors(), model};
}

// By how much a normal variable is expected to pass zero.
double expected_excess(double mean, double deviation) {
  const double z = mean / deviation;
  return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 +
                      std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

}  // namespace

Observations best_first(Observations observations) {
  std::ranges::stable_sort(observations, {}, [](const Observation& one) { return one.score.value_or(HUGE_VAL); });
  return observations;
}

struct Shortlist::State {
  struct Candidate {
    Configuration configuration;
    bool was_lead = false, is_taken = false;
  };

  State(const Features& its_features, const std::vector<Example>& examples, const std::vector<double>& model)
      : features(&its_features),
        process(fit_to(examples, its_features, model)),
        best_target(std::ranges::max(examples, {}, &Example::target).target),
        rows(0, static_cast<Index>(its_features.count())) {
    prediction.explained.resize(std::ssize(examples), 0);
  }

  // Warps, sectors and banks come in powers of two, so where the model is unsure, such values get the benefit of the
  // doubt: up to one standard deviation.
  [[nodiscard]] double optimism_about(Index row) const {
    const std::vector<size_t>& powers = features->powers_of_two();
    const auto is_power = [&](size_t feature) { return rows(row, static_cast<Index>(feature)) > 0; };
    return static_cast<double>(std::ranges::count_if(powers, is_power)) /
           std::max(static_cast<double>(powers.size()), 2.0);
  }

  // The expected improvement of each. It is -1 for one that is taken.
  [[nodiscard]] std::vector<double> gains() const {
    std::vector<double> all(candidates.size(), -1);
    for (size_t i = 0; i < all.size(); ++i) {
      const auto row = static_cast<Index>(i);
      const double deviation = std::sqrt(std::max(prediction.variance(row), 1e-6F) * process.scale());
      const double hope = prediction.mean(row) + optimism_about(row) * deviation;
      const double gain = expected_excess(hope - best_target - least_gain, deviation);
      if (!candidates[i].is_taken) all[i] = gain > 0 ? gain : 0;
    }
    return all;
  }

  // As if it had been measured, and had come out as predicted.
  void take_as_known(Index taken) {
    Eigen::VectorXf shared =
        process.covariances(rows, taken).matrix() - prediction.explained.transpose() * prediction.explained.col(taken);
    for (const Eigen::VectorXf& earlier : explained_by_picks) shared -= earlier(taken) * earlier;
    shared /= std::sqrt(std::max(prediction.variance(taken), 0.0F) + static_cast<float>(process.noise()));
    prediction.variance -= shared.array().square();
    explained_by_picks.push_back(std::move(shared));
  }

  const Features* features;
  GaussianProcess process;
  double best_target;
  std::vector<Candidate> candidates;
  FeatureRows rows;
  GaussianProcess::Prediction prediction;
  std::vector<Index> unaccounted;  // Taken, but not yet as known.
  std::vector<Eigen::VectorXf> explained_by_picks;
};

Shortlist::Shortlist(const Features& features, const Observations& own, const Observations& teachers,
                     const std::vector<Configuration>& pending, const std::vector<double>& model, uint64_t seed)
    : state_(std::make_unique<State>(features, choose_examples(own, teachers, Random(seed)), model)) {
  add(pending);
  for (State::Candidate& candidate : state_->candidates) {
    candidate.is_taken = true;
    state_->unaccounted.push_back(std::ssize(state_->unaccounted));
  }
}

Shortlist::~Shortlist() = default;

std::vector<double> Shortlist::model() const { return state_->process.state(); }

void Shortlist::add(const std::vector<Configuration>& configurations) {
  if (configurations.empty()) return;
  State& state = *state_;
  std::vector<Example> examples;
  for (const Configuration& configuration : configurations) {
    examples.push_back({&configuration});
    state.candidates.push_back({configuration});
  }
  const FeatureRows rows = rows_of(*state.features, examples);
  const GaussianProcess::Prediction more = state.process.predict(rows);
  const Index total = std::ssize(state.candidates);
  state.rows.conservativeResize(total, Eigen::NoChange);
  state.rows.bottomRows(rows.rows()) = rows;
  state.prediction.mean.conservativeResize(total);
  state.prediction.mean.tail(rows.rows()) = more.mean;
  state.prediction.variance.conservativeResize(total);
  state.prediction.variance.tail(rows.rows()) = more.variance;
  state.prediction.explained.conservativeResize(Eigen::NoChange, total);
  state.prediction.explained.rightCols(rows.rows()) = more.explained;
}

std::vector<Configuration> Shortlist::take_leads(size_t count) {
  const std::vector<double> gains = state_->gains();
  std::vector<size_t> order(gains.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return gains[i]; });
  std::vector<Configuration> leads;
  for (const size_t i : order) {
    State::Candidate& candidate = state_->candidates[i];
    if (leads.size() < count && !candidate.is_taken && !std::exchange(candidate.was_lead, true))
      leads.push_back(candidate.configuration);
  }
  return leads;
}

std::optional<Configuration> Shortlist::pick() {
  for (const Index taken : std::exchange(state_->unaccounted, {})) state_->take_as_known(taken);
  const std::vector<double> gains = state_->gains();
  const auto best = std::ranges::max_element(gains);
  if (best == gains.end() || *best < 0) return {};
  state_->unaccounted.push_back(best - gains.begin());
  State::Candidate& candidate = state_->candidates[static_cast<size_t>(best - gains.begin())];
  candidate.is_taken = true;
  return candidate.configuration;
}

}  // namespace warpsweep
