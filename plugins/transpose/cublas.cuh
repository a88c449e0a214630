// cuBLAS's transpose, geam. The library is opened when a case needs it, so that the plugin loads without it.
#pragma once

#ifdef __CUDACC__
#include <cublas_v2.h>
#include <dlfcn.h>

#include <string>
#include <type_traits>
#include <warpsweep/plugin.cuh>

namespace transpose {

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
    const T one = 1;
    const T zero = 0;
    check(geam_(handle_, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols, &zero, out, rows, out, rows));
  }

 private:
  static constexpr bool single = std::is_same_v<T, float>;
  using Geam = std::conditional_t<single, decltype(cublasSgeam), decltype(cublasDgeam)>;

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
    throw std::runtime_error(find<decltype(cublasGetStatusString)>("cublasGetStatusString")(status));
  }

  Geam* geam_ = find<Geam>(single ? "cublasSgeam" : "cublasDgeam");
  decltype(cublasDestroy_v2)* destroy_ = find<decltype(cublasDestroy_v2)>("cublasDestroy_v2");
  cublasHandle_t handle_ = nullptr;
};

}  // namespace transpose
#endif
