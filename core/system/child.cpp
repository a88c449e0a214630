#include "system/child.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "system/signals.hpp"

namespace warpsweep {
namespace {

bool receive_exactly(int socket, void* out, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t got = recv(socket, static_cast<char*>(out) + done, count - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += static_cast<size_t>(got);
  }
  return true;
}

// `join` is bind or connect.
Descriptor socket_for(const std::filesystem::path& path, int (*join)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  errno = ENAMETOOLONG;
  if (path.native().size() >= sizeof address.sun_path) fail_to("make a socket at", path);
  path.native().copy(address.sun_path, sizeof address.sun_path);
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (made.get() < 0 || join(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    fail_to("make a socket at", path);
  return made;
}

// Set only in a child.
pid_t own_process = 0;
int own_socket = -1;

}  // namespace

// An exception must end the child here, not unwind into its copy of the parent's frames.
// NOLINTNEXTLINE(bugprone-exception-escape)
void live_as_child(pid_t parent, Channel channel, const std::function<void(Channel&)>& body,
                   Offspring offspring) noexcept {
  if (offspring == Offspring::ended_too) {
    setpgid(0, 0);
    std::signal(SIGUSR2, [](int /*signal*/) { kill(0, SIGKILL); });
  }
  prctl(PR_SET_PDEATHSIG, offspring == Offspring::ended_too ? SIGUSR2 : SIGKILL);
  if (getppid() != parent) _exit(1);
  for (const int signal : stop_signals) std::signal(signal, SIG_IGN);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const OutliveClosedPipes outliving;
  own_process = getpid();
  own_socket = channel.descriptor();
  // A fork that kept the socket could answer for this process, or hide its death.
  pthread_atfork(nullptr, nullptr, [] { close(std::exchange(own_socket, -1)); });
  body(channel);
  std::fflush(nullptr);
  _exit(0);
}

std::pair<Descriptor, Descriptor> connected_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to("connect to", "a child process");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor listening = socket_for(path, bind);
  if (listen(listening.get(), SOMAXCONN) != 0) fail_to("listen at", path);
  return listening;
}

Descriptor accept_at(int listening) { return Descriptor(accept4(listening, nullptr, nullptr, SOCK_CLOEXEC)); }

Descriptor connect_to(const std::filesystem::path& path) { return socket_for(path, connect); }

void end_if_stray_fork() {
  constexpr int as_if_exec_had_failed = 127;
  if (own_process != 0 && getpid() != own_process) _exit(as_if_exec_had_failed);
}

void Channel::send(const Message& message) {
  const uint64_t size = message.body.size();
  std::string frame(1, message.tag);
  frame.append(reinterpret_cast<const char*>(&size), sizeof size).append(message.body);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<size_t>(sent));
  }
}

std::optional<Message> Channel::receive() {
  Message message;
  uint64_t size = 0;
  if (!receive_exactly(socket_.get(), &message.tag, 1) || !receive_exactly(socket_.get(), &size, sizeof size))
    return {};
  message.body.resize(size);
  if (!receive_exactly(socket_.get(), message.body.data(), size)) return {};
  return message;
}

bool Channel::any_ready(const std::vector<Channel*>& channels, std::chrono::milliseconds wait) {
  std::vector<pollfd> watched;
  watched.reserve(channels.size());
  for (const Channel* channel : channels) watched.push_back({channel->socket_.get(), POLLIN, 0});
  return poll(watched.data(), watched.size(), static_cast<int>(wait.count())) > 0;
}

Child::Child(const std::function<void(Channel&)>& body, Offspring offspring) : offspring_(offspring) {
  auto [ours, theirs] = connected_sockets();
  channel_.emplace(std::move(ours));
  std::fflush(nullptr);  // Or the child would print it again.
  const pid_t parent = getpid();
  process_ = fork();
  if (process_ < 0) fail_to("start", "a child process");
  if (process_ == 0) {
    channel_.reset();
    live_as_child(parent, Channel(std::move(theirs)), body, offspring);
  }
}

ProcessEnd Child::stop() {
  if (process_ < 0) return {"was stopped"};
  if (offspring_ == Offspring::ended_too) kill(-process_, SIGKILL);
  kill(process_, SIGKILL);  // A process that is already on its way out keeps its own exit status.
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = -1;
  if (WIFEXITED(status)) return {fmt::format("exited with status {}", WEXITSTATUS(status))};
  if (WTERMSIG(status) == SIGKILL) return {.text = "was killed, perhaps for want of host memory", .was_killed = true};
  return {fmt::format("crashed ({})", strsignal(WTERMSIG(status)))};
}

}  // namespace warpsweep
