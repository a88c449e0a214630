#include "search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace warpsweep {
namespace {

using Eigen::Index;

constexpr double usual_noise = 0.03;
constexpr double least_noise = 1e-4;  // It keeps the covariance positive in single precision.

template <class Distances>
auto matern(const Distances& distances) {
  return (1 + distances) * (-distances).exp();
}

template <class Values>
auto gaps(const Values& values, float from) {
  return (values.array() - from).square().min(1.0F);
}

// A step costs the cube of the points, and matters most while they are few.
int steps_for(Index points, bool is_first) { return is_first ? 12 : points <= 64 ? 3 : points <= 128 ? 2 : 1; }

}  // namespace

GaussianProcess::GaussianProcess(FeatureRows points, Eigen::VectorXd targets, const std::vector<double>& priors,
                                 const std::vector<double>& state)
    : points_(std::move(points)), targets_(std::move(targets)) {
  // Eigen would cut its products to suit this processor's caches, and so round them otherwise than on the next.
  Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 4 << 20);
  const auto count = static_cast<Index>(priors.size() + 1);
  log_priors_.resize(count);
  log_priors_ << Eigen::ArrayXd::Map(priors.data(), count - 1).log(), std::log(usual_noise);
  log_weights_ = log_priors_;
  momentum_ = mean_square_ = Eigen::ArrayXd::Zero(count);
  if (std::ssize(state) == 3 * count + 1) {
    const auto stored = Eigen::ArrayXXd::Map(state.data(), count, 3);
    log_weights_ = stored.col(0);
    momentum_ = stored.col(1);
    mean_square_ = stored.col(2);
    steps_ = state.back();
  }
  fit();
  for (int left = steps_for(points_.rows(), steps_ == 0); left > 0; --left) {
    learn();
    fit();
  }
}

std::vector<double> GaussianProcess::state() const {
  std::vector<double> state;
  for (const Eigen::ArrayXd* part : {&log_weights_, &momentum_, &mean_square_})
    state.insert(state.end(), part->begin(), part->end());
  state.push_back(steps_);
  return state;
}

// Times the root of 3, as the kernel takes them.
Eigen::ArrayXXf GaussianProcess::distances(const FeatureRows& rows, const FeatureRows& columns) const {
  Eigen::ArrayXXf squares = Eigen::ArrayXXf::Zero(rows.rows(), columns.rows());
  for (Index column = 0; column < columns.rows(); ++column) {
    for (Index feature = 0; feature < rows.cols(); ++feature)
      squares.col(column) += static_cast<float>(weights_(feature)) * gaps(rows.col(feature), columns(column, feature));
  }
  return (3 * squares).sqrt();
}

// The mean and the scale that fit best have closed forms.
void GaussianProcess::fit() {
  const Index count = points_.rows();
  weights_ = log_weights_.exp();
  distances_ = distances(points_, points_);
  Eigen::MatrixXf covariance = matern(distances_);
  covariance.diagonal().array() += static_cast<float>(noise() + least_noise);
  whitener_ = covariance.llt().matrixL().solve(Eigen::MatrixXf::Identity(count, count));
  const Eigen::VectorXf ones = whitener_.rowwise().sum();
  Eigen::VectorXf residuals = whitener_ * targets_.cast<float>();
  mean_ = residuals.dot(ones) / ones.squaredNorm();
  residuals -= static_cast<float>(mean_) * ones;
  scale_ = 1e-6 + residuals.squaredNorm() / static_cast<double>(count);
  coefficients_ = whitener_.transpose() * residuals;
}

// One step up the likelihood of the targets, times a normal prior on each weight's logarithm.
void GaussianProcess::learn() {
  const Index count = points_.rows();
  Eigen::MatrixXf slopes = coefficients_ * coefficients_.transpose() / static_cast<float>(scale_);
  slopes.selfadjointView<Eigen::Lower>().rankUpdate(whitener_.transpose(), -1);
  Eigen::ArrayXd gradient = Eigen::ArrayXd::Zero(weights_.size());
  gradient(points_.cols()) = slopes.trace() / 2;
  slopes.array() *= -1.5F * (-distances_).exp();
  for (Index column = 0; column < count; ++column) {
    for (Index feature = 0; feature < points_.cols(); ++feature) {
      gradient(feature) += (slopes.col(column).tail(count - column).array() *
                            gaps(points_.col(feature).tail(count - column), points_(column, feature)))
                               .sum();
    }
  }
  gradient = weights_ * gradient - (log_weights_ - log_priors_);
  if (!gradient.allFinite()) return;
  momentum_ = 0.5 * momentum_ + 0.5 * gradient;
  mean_square_ = 0.9 * mean_square_ + 0.1 * gradient.square();
  log_weights_ += 0.25 * momentum_ / ((mean_square_ / (1 - std::pow(0.9, ++steps_))).sqrt() + 1e-9);
}

GaussianProcess::Prediction GaussianProcess::predict(const FeatureRows& points) const {
  const Eigen::MatrixXf covariances = matern(distances(points_, points));
  Prediction prediction;
  prediction.mean = (covariances.transpose() * coefficients_).array() + static_cast<float>(mean_);
  prediction.explained = whitener_.triangularView<Eigen::Lower>() * covariances;
  prediction.variance = 1 - prediction.explained.colwise().squaredNorm().transpose().array();
  return prediction;
}

Eigen::ArrayXf GaussianProcess::covariances(const FeatureRows& points, Index with) const {
  return matern(distances(points, points.row(with)));
}

}  // namespace warpsweep
