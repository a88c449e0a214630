#include "gpu/graph.hpp"

#include <bit>

#include "gpu/arguments.hpp"
#include "gpu/driver.hpp"

namespace warpsweep::cuda {
namespace {

using OwnedGraph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;
using LaunchOfNode = std::map<cudaGraphNode_t, size_t>;

void require_captured(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  throw CannotRetime(cudaGetErrorString(error));
}

// A plugin has its own copy of the CUDA runtime, so only the driver API knows the plugin's kernels.
void relocate_kernel(cudaGraphNode_t node, const Relocate& relocate) {
  const auto get = WARPSWEEP_DRIVER(cuGraphKernelNodeGetParams, 12000);
  const auto set = WARPSWEEP_DRIVER(cuGraphKernelNodeSetParams, 12000);
  CUDA_KERNEL_NODE_PARAMS kernel{};
  if (get == nullptr || get(node, &kernel) != CUDA_SUCCESS || kernel.extra != nullptr)
    throw CannotRetime("a kernel's arguments cannot be read");
  RelocatedArguments arguments(kernel.func, kernel.kernelParams, relocate);
  kernel.kernelParams = arguments.pointers();
  if (set(node, &kernel) != CUDA_SUCCESS) throw CannotRetime("a kernel's arguments cannot be changed");
}

cudaGraphNodeType type_of(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  require_captured(cudaGraphNodeGetType(node, &type));
  return type;
}

void relocate_node(cudaGraphNode_t node, const Relocate& relocate) {
  const auto relocate_pointer = [&](void*& pointer) {
    pointer = std::bit_cast<void*>(relocate(std::bit_cast<uintptr_t>(pointer)));
  };
  const cudaGraphNodeType type = type_of(node);
  if (type == cudaGraphNodeTypeKernel) relocate_kernel(node, relocate);
  if (type == cudaGraphNodeTypeMemset) {
    cudaMemsetParams fill{};
    require_captured(cudaGraphMemsetNodeGetParams(node, &fill));
    relocate_pointer(fill.dst);
    require_captured(cudaGraphMemsetNodeSetParams(node, &fill));
  }
  if (type == cudaGraphNodeTypeMemcpy) {
    cudaMemcpy3DParms copy{};
    require_captured(cudaGraphMemcpyNodeGetParams(node, &copy));
    relocate_pointer(copy.srcPtr.ptr);
    relocate_pointer(copy.dstPtr.ptr);
    require_captured(cudaGraphMemcpyNodeSetParams(node, &copy));
  }
}

void note_new_nodes(cudaStream_t stream, size_t launch, LaunchOfNode& launches) {
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  require_captured(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
  if (status != cudaStreamCaptureStatusActive) throw CannotRetime("it waits on the host, or uses the default stream");
  size_t count = 0;
  require_captured(cudaGraphGetNodes(graph, nullptr, &count));
  if (count == 0) throw CannotRetime("it queues nothing on the runner's streams");
  std::vector<cudaGraphNode_t> nodes(count);
  require_captured(cudaGraphGetNodes(graph, nodes.data(), &count));
  for (cudaGraphNode_t node : nodes) launches.emplace(node, launch);
}

OwnedGraph record_launches(Streams& streams, size_t count, const Action& launch, LaunchOfNode& launches) {
  const OwnedEvent start = make_event(cudaEventDisableTiming);
  require_captured(cudaStreamBeginCapture(streams.main(), cudaStreamCaptureModeRelaxed));
  std::optional<std::string> fault;
  try {
    for (size_t i = 0; i < count; ++i) {
      streams.enclose(streams.main(), start.get(), launch);
      note_new_nodes(streams.main(), i, launches);
    }
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(streams.main(), &graph);
  OwnedGraph owned(graph, cudaGraphDestroy);
  cudaGetLastError();
  if (fault) throw CannotRetime(*fault);
  require_captured(ended);
  return owned;
}

}  // namespace

CapturedGraph::CapturedGraph(Streams& streams, size_t launches, const Action& launch)
    : streams_(&streams), graph_(record_launches(streams, launches, launch, launch_of_node_)) {}

void CapturedGraph::relocate(const Relocation& relocation) {
  for (const auto& [node, index] : launch_of_node_)
    relocate_node(node, [&, its_index = index](uintptr_t address) { return relocation(its_index, address); });
}

Action CapturedGraph::instantiate() const {
  cudaGraphExec_t made = nullptr;
  require_captured(cudaGraphInstantiate(&made, graph_.get()));
  const std::shared_ptr<CUgraphExec_st> executable(made, cudaGraphExecDestroy);
  return [executable, stream = streams_->main()] { check(cudaGraphLaunch(executable.get(), stream)); };
}

}  // namespace warpsweep::cuda
