// Work of a known length, placed where a careless timer would miss it.
#include <warpsweep/plugin.cuh>

namespace {

__global__ void finish_after(uint64_t microseconds, int* done) {
  const auto now = [] {
    uint64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  const uint64_t end = now() + 1000 * microseconds;
  while (now() < end) {
  }
  *done = 1;
}

struct Clocked {
  double milliseconds = 10;
  ws::Buffer<int> done;
  cudaStream_t own = nullptr;
  cudaEvent_t forked = nullptr;

  static void describe(ws::Schema<Clocked>& s) {
    s.name("clocked");
    s.param("milliseconds", &Clocked::milliseconds);
    s.variant("side_stream", WARPSWEEP_GPU_ONLY([](Clocked& c, ws::Launch& l) { c.run(l.side(3).stream); }))
        .own_shape();
    s.variant("default_stream", WARPSWEEP_GPU_ONLY([](Clocked& c, ws::Launch&) { c.run(nullptr); })).own_shape();
    s.variant("fills_the_queue", WARPSWEEP_GPU_ONLY([](Clocked& c, ws::Launch& l) {
                c.run(l.stream);
                for (int i = 0; i < 5000; ++i) l.with(1, 1)(finish_after, 0, c.done.data());
              }))
        .own_shape();
    s.variant("bad_raw_launch", WARPSWEEP_GPU_ONLY([](Clocked& c, ws::Launch& l) {
                finish_after<<<1, 2048, 0, l.stream>>>(0, c.done.data());
              }))
        .own_shape();
    s.variant("never_joined", WARPSWEEP_GPU_ONLY(&Clocked::fork_and_forget))
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Clocked::make_stream));
    s.variant("own_stream", WARPSWEEP_GPU_ONLY([](Clocked& c, ws::Launch&) { c.run(c.own); }))
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Clocked::make_stream));
  }
  void setup(ws::Setup& s) {
    done = s.output<int>(1);
    s.expect(done, std::vector{1});
  }
  void run(cudaStream_t stream) const { finish_after<<<1, 1, 0, stream>>>(uint64_t(1000 * milliseconds), done.data()); }
  void make_stream(ws::Setup& /*s*/) {
    ws::cuda(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
    ws::cuda(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
  }
  void fork_and_forget(ws::Launch& launch) const {
    ws::cuda(cudaEventRecord(forked, launch.stream));
    ws::cuda(cudaStreamWaitEvent(own, forked));
    run(own);
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Clocked)
