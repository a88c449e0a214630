// cuBLAS, as a peer. The library is opened when a case needs it, so that a plugin loads without it.
#pragma once

#include <cublas_v2.h>
#include <dlfcn.h>

#include <string>
#include <type_traits>
#include <warpsweep/plugin.cuh>

namespace common {

template <class T>
class Cublas {
 public:
  explicit Cublas(cudaStream_t stream) {
    check(find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_));
    check(find<decltype(cublasSetStream_v2)>("cublasSetStream_v2")(handle_, stream));
  }
  ~Cublas() { destroy_(handle_); }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  // cuBLAS is column-major: it sees the input as cols x rows, and computes out = 1 * in^T + 0 * out.
  void transpose(const T* in, T* out, int rows, int cols) const {
    check(geam_(handle_, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one_, in, cols, &zero_, out, rows, out, rows));
  }

  // To cuBLAS each matrix is its transpose, and c^T = b^T a^T. By default it keeps T's precision, with no TF32.
  void multiply(const T* a, const T* b, T* c, int n) const {
    check(gemm_(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one_, b, n, a, n, &zero_, c, n));
  }

 private:
  static constexpr bool single = std::is_same_v<T, float>;
  using Geam = std::conditional_t<single, decltype(cublasSgeam), decltype(cublasDgeam)>;
  using Gemm = std::conditional_t<single, decltype(cublasSgemm_v2), decltype(cublasDgemm_v2)>;

  template <class Function>
  static Function* find(const char* name) {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* function = library == nullptr ? nullptr : dlsym(library, name);
    if (function == nullptr) throw ws::Skip(std::string("cuBLAS is not available: ") + dlerror());
    return reinterpret_cast<Function*>(function);
  }

  static void check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    if (status == CUBLAS_STATUS_ALLOC_FAILED) ws::cuda(cudaErrorMemoryAllocation);
    throw std::runtime_error(find<decltype(cublasGetStatusString)>("cublasGetStatusString")(status));
  }

  T one_ = 1, zero_ = 0;
  Geam* geam_ = find<Geam>(single ? "cublasSgeam" : "cublasDgeam");
  Gemm* gemm_ = find<Gemm>(single ? "cublasSgemm_v2" : "cublasDgemm_v2");
  decltype(cublasDestroy_v2)* destroy_ = find<decltype(cublasDestroy_v2)>("cublasDestroy_v2");
  cublasHandle_t handle_ = nullptr;
};

}  // namespace common
