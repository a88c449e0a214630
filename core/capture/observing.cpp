#include "capture/observing.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <list>

#include "capture/protocol.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "system/signals.hpp"

namespace warpsweep::capture {
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

// Memory that the library copies the GPU's into. Forks of this process see it too.
class Window {
 public:
  Window() {
    if (ftruncate(file_.get(), PausedProgram::most_bytes) == 0)
      data_ = mmap(nullptr, PausedProgram::most_bytes, PROT_READ, MAP_SHARED, file_.get(), 0);
    if (data_ == MAP_FAILED) fail_to("share", "memory with the program");
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { munmap(data_, PausedProgram::most_bytes); }

  [[nodiscard]] std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }
  [[nodiscard]] std::string_view first(uint64_t bytes) const { return {static_cast<const char*>(data_), bytes}; }

 private:
  Descriptor file_{memfd_create("capture", MFD_CLOEXEC)};
  void* data_ = MAP_FAILED;
};

class LiveProgram final : public PausedProgram {
 public:
  LiveProgram(Channel& library, const Window& window) : library_(&library), window_(&window) {}

  std::string_view read(const Range& range) override {
    ask(message_of(tags::read, range));
    return window_->first(range.bytes());
  }
  Range variable(const std::string& symbol) override { return ask({tags::variable, symbol}); }
  void launch() override { ask({tags::launch, ""}); }

 private:
  Range ask(const Message& request) {
    library_->send(request);
    const std::optional<Message> reply = library_->receive();
    if (!reply || reply->tag != tags::reply) throw Refusal(reply ? reply->body : "the program ended during the launch");
    return value_in<Range>(*reply);
  }

  Channel* library_;
  const Window* window_;
};

pid_t spawn(std::vector<std::string>& words, std::vector<std::string> variables) {
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  pid_t process = 0;
  errno = posix_spawnp(&process, words.front().c_str(), nullptr, nullptr, pointers_to(words).data(),
                       pointers_to(variables).data());
  if (errno != 0) fail_to("run", words.front());
  return process;
}

// A terminal sends Ctrl-C to the program itself.
void pass_on(int signal, pid_t program) {
  const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
  if (signal != SIGINT || tcgetpgrp(terminal.get()) != getpgrp()) kill(program, signal);
}

class Session {
 public:
  Session(const Observers& observers, const std::filesystem::path& socket)
      : observers_(&observers), listening_(listen_at(socket)) {}

  [[nodiscard]] const Window& window() const { return window_; }

  // Returns whether anything came. An observer's exception closes that connection, and the program goes on alone.
  bool serve(std::chrono::milliseconds wait) {
    std::vector<Channel*> channels{&listening_};
    for (Channel& library : libraries_) channels.push_back(&library);
    if (!Channel::any_ready(channels, wait)) return false;
    if (listening_.ready({})) libraries_.emplace_back(accept_at(listening_.descriptor()));
    observed.has_used_cuda = true;
    libraries_.remove_if([this](Channel& library) {
      try {
        return library.ready({}) && !answer(library);
      } catch (...) {
        if (!thrown) thrown = std::current_exception();
        return true;
      }
    });
    return true;
  }

  Observed observed;
  std::exception_ptr thrown;

 private:
  // False once the library has gone.
  bool answer(Channel& library) {
    const std::optional<Message> message = library.receive();
    if (!message) return false;
    if (message->tag == tags::tally)
      std::ranges::move(value_in<std::vector<ShapeTally>>(*message), std::back_inserter(observed.tallies));
    if (message->tag == tags::refusal) observed.refusal = message->body;
    if (message->tag == tags::new_kernel)
      library.send(message_of(tags::reply, thrown ? 0 : observers_->launch_wanted(message->body)));
    if (message->tag != tags::paused) return true;
    LiveProgram program(library, window_);
    if (!thrown) observers_->at_pause(value_in<PausedLaunch>(*message), program);
    library.send({tags::go_on, ""});
    return true;
  }

  const Observers* observers_;
  Window window_;
  Channel listening_;
  std::list<Channel> libraries_;
};

}  // namespace

Observed observe(std::vector<std::string> words, const Observers& observers) {
  const std::filesystem::path library = program_folder().parent_path() / "lib/warpsweep/libwarpsweep_injected.so";
  if (!exists(library)) throw UserError("this warpsweep was built without CUPTI, which a capture needs");
  if (!environment(injection_variable).empty())
    throw UserError(fmt::format("{} is set, as it is under a profiler, and a capture needs that variable for itself",
                                injection_variable));
  const TemporaryFolder folder;
  const std::filesystem::path socket = absolute(folder.path() / "socket");
  Session session(observers, socket);
  const pid_t program = spawn(words, {fmt::format("{}={}", injection_variable, library.string()),
                                      fmt::format("{}={}", socket_variable, socket.string()),
                                      fmt::format("{}={}", window_variable, session.window().path())});
  int status = 0;
  while (waitpid(program, &status, WNOHANG) != program) {
    session.serve(std::chrono::milliseconds(10));
    if (const int signal = take_stop_signal()) pass_on(session.observed.signal = signal, program);
  }
  while (session.serve({})) {
  }
  if (session.thrown) std::rethrow_exception(session.thrown);
  session.observed.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return session.observed;
}

}  // namespace warpsweep::capture
