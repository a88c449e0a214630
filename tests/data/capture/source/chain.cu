// The program that this capture was taken from. Each thread adds up a list, whose nodes lie in device memory.
#include <cstdio>
#include <vector>

struct Node {
  float value;
  const Node* next;
};

struct Lists {
  const Node* heads;
  float* sums;
  int count;
};

__constant__ float weight;

__global__ void add_up(Lists lists) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= lists.count) return;
  float sum = 0;
  for (const Node* node = lists.heads + i; node != nullptr; node = node->next) sum += weight * node->value;
  lists.sums[i] = sum;
}

int main() {
  constexpr int lists = 100, nodes = 400;
  Node* heads = nullptr;
  float* sums = nullptr;
  cudaMalloc(&heads, nodes * sizeof(Node));
  cudaMalloc(&sums, lists * sizeof(float));
  std::vector<Node> all(nodes);
  for (int i = 0; i < nodes; ++i)
    all[i] = {1 / static_cast<float>(i + 1), i + lists < nodes ? heads + i + lists : nullptr};
  cudaMemcpy(heads, all.data(), nodes * sizeof(Node), cudaMemcpyHostToDevice);
  float value = 0.3F;
  cudaMemcpyToSymbol(weight, &value, sizeof value);
  add_up<<<2, 64>>>({heads, sums, lists});
  cudaMemcpy(&value, sums, sizeof value, cudaMemcpyDeviceToHost);
  std::printf("%g\n", value);
}
