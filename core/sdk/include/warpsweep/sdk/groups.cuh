// The attributes and limits of cooperative, clustered and early launches. Nothing here is for authors.
#pragma once

#include <array>
#include <string>

#include "errors.cuh"
#include "threads.cuh"

namespace ws::detail {

// How a launch's blocks work together.
struct Grouping {
  bool is_cooperative = false;
  bool starts_early = false;
  dim3 cluster{0, 0, 0};  // Empty unless the launch itself asks for clusters.

  [[nodiscard]] bool is_clustered() const { return threads_in(cluster) > 0; }
};

inline std::string shape_text(dim3 shape) {
  std::string text = std::to_string(shape.x);
  if (shape.y > 1 || shape.z > 1) text.append("x").append(std::to_string(shape.y));
  if (shape.z > 1) text.append("x").append(std::to_string(shape.z));
  return text;
}

// Adds the grouping to a launch's configuration, which then points into this.
struct GroupAttributes {
  GroupAttributes(const Grouping& grouping, cudaLaunchConfig_t& config) {
    config.attrs = values.data();
    if (grouping.is_cooperative) {
      values[config.numAttrs].id = cudaLaunchAttributeCooperative;
      values[config.numAttrs++].val.cooperative = 1;
    }
    if (grouping.is_clustered()) {
      values[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      values[config.numAttrs++].val.clusterDim = {grouping.cluster.x, grouping.cluster.y, grouping.cluster.z};
    }
    if (grouping.starts_early) {
      values[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      values[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
  }
  GroupAttributes(const GroupAttributes&) = delete;
  GroupAttributes& operator=(const GroupAttributes&) = delete;

  std::array<cudaLaunchAttribute, 3> values{};
};

// Code for an older GPU has no instruction that waits, even when a newer GPU runs it.
template <class Kernel>
bool can_wait_for_last_kernel(Kernel kernel) {
  cudaFuncAttributes attributes{};
  cuda(cudaFuncGetAttributes(&attributes, kernel));
  return attributes.ptxVersion >= 90;
}

// Returns how many blocks can run at once, in such clusters.
template <class Kernel>
size_t require_cluster_fits(Kernel kernel, dim3 cluster, cudaLaunchConfig_t config, const ws_device& device) {
  constexpr size_t largest_portable_cluster = 8;
  skip_unless(device.compute_capability >= 90, "clusters need sm_90 or later");
  const dim3 grid = config.gridDim;
  skip_unless(grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0,
              "the grid " + shape_text(grid) + " is no multiple of the cluster, " + shape_text(cluster));
  if (blocks_in(cluster) > largest_portable_cluster)
    cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  int largest = 0;
  cuda(cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &config));
  skip_unless(
      blocks_in(cluster) <= size_t(largest),
      "a cluster of " + shape_text(cluster) + " blocks is above this kernel's limit of " + std::to_string(largest));
  const GroupAttributes attributes({.cluster = cluster}, config);
  int clusters = 0;
  cuda(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config));
  return size_t(clusters) * blocks_in(cluster);
}

// Throws Skip, naming the limit. The block and the shared memory must be within theirs.
template <class Kernel>
void require_groups_fit(Kernel kernel, const cudaFuncAttributes& attributes, const Grouping& grouping,
                        const cudaLaunchConfig_t& config, const ws_device& device, int blocks_per_sm) {
  const dim3 compiled(unsigned(attributes.requiredClusterWidth), unsigned(attributes.requiredClusterHeight),
                      unsigned(attributes.requiredClusterDepth));
  const dim3 cluster = grouping.is_clustered() ? grouping.cluster : compiled;
  skip_unless(blocks_in(compiled) == 0 || shape_text(compiled) == shape_text(cluster),
              "a cluster of " + shape_text(cluster) + " is not the " + shape_text(compiled) +
                  " of the kernel's __cluster_dims__");
  const size_t resident = blocks_in(cluster) > 0 ? require_cluster_fits(kernel, cluster, config, device)
                                                 : size_t(blocks_per_sm) * device.sms;
  cooperative_limit_text().clear();
  if (blocks_in(config.gridDim) <= resident) return;
  const std::string too_large = "a cooperative grid of " + shape_text(config.gridDim) +
                                " blocks is above this kernel's limit of " + std::to_string(resident) +
                                ", which is how many can run at once";
  skip_unless(!grouping.is_cooperative, too_large);
  cooperative_limit_text() = too_large;
}

}  // namespace ws::detail
