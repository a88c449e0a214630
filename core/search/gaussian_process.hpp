// A model that predicts a target from features, and says how unsure it is.
//
// It is a Gaussian process with a Matérn 3/2 kernel. Each feature has a weight in the distance between two points, and
// the weights are learnt from the data, so features that do not matter fade away.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace warpsweep {

// A row for each point, and a column for each feature.
using FeatureRows = Eigen::MatrixXf;

class GaussianProcess {
 public:
  // Variances are shares of `scale()`.
  struct Prediction {
    Eigen::ArrayXf mean, variance;
    // A column for each point. Two columns' product is the part of those points' covariance that the data explains.
    Eigen::MatrixXf explained;
  };

  // It learns for a few steps, from an earlier model's `state` or, if that is empty, from the weights in `priors`.
  GaussianProcess(FeatureRows points, Eigen::VectorXd targets, const std::vector<double>& priors,
                  const std::vector<double>& state);

  [[nodiscard]] std::vector<double> state() const;
  [[nodiscard]] Prediction predict(const FeatureRows& points) const;
  // Between each of the points and one of them, before any data.
  [[nodiscard]] Eigen::ArrayXf covariances(const FeatureRows& points, Eigen::Index with) const;
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] double noise() const { return weights_(weights_.size() - 1); }

 private:
  [[nodiscard]] Eigen::ArrayXXf distances(const FeatureRows& rows, const FeatureRows& columns) const;
  void fit();
  void learn();

  FeatureRows points_;
  Eigen::VectorXd targets_;
  // Of each feature, and then the noise. The Adam optimiser moves their logarithms.
  Eigen::ArrayXd log_priors_, log_weights_, weights_, momentum_, mean_square_;
  double steps_ = 0;

  Eigen::ArrayXXf distances_;
  Eigen::MatrixXf whitener_;  // The inverse of the covariance's Cholesky factor.
  Eigen::VectorXf coefficients_;
  double mean_ = 0, scale_ = 1;
};

}  // namespace warpsweep
