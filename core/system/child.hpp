// Child processes, which is where plugins and CUDA live: no plugin can take the parent down.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpsweep {

struct Message {
  char tag = 0;
  std::string body;
};

// One end of a connection that carries whole messages.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // A closed peer is no error here: the next `receive` reports it.
  void send(const Message& message);
  // Empty once the peer has gone.
  std::optional<Message> receive();
  // Whether `receive` has something to report. A signal ends the wait early.
  bool ready(std::chrono::milliseconds wait) { return any_ready({this}, wait); }
  static bool any_ready(const std::vector<Channel*>& channels, std::chrono::milliseconds wait);
  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
};

struct ProcessEnd {
  std::string text;  // "crashed (Segmentation fault)", "exited with status 0".
  bool was_killed = false;
};

// A plugin may fork, and let the copy return into the runner. Call this on each return from one: it ends such a copy.
void end_if_stray_fork();

// What becomes of the programs that a child has started, when it is stopped or its parent dies.
enum class Offspring { left_alone, ended_too };

// The two ends of a new connection.
std::pair<Descriptor, Descriptor> connected_sockets();

// A socket at a new path, at which other programs may connect; the connection of one that has; and such a connection.
Descriptor listen_at(const std::filesystem::path& path);
Descriptor accept_at(int listening);
Descriptor connect_to(const std::filesystem::path& path);

// Makes this process what a Child's is, and runs `body`. For a process that a Child adopts.
[[noreturn]] void live_as_child(pid_t parent, Channel channel, const std::function<void(Channel&)>& body,
                                Offspring offspring = Offspring::left_alone) noexcept;

// A fork of this process, which must have one thread and no CUDA context. The child dies with its parent, leaves
// SIGINT, SIGTERM and SIGHUP to the parent, and has its stdout sent to stderr. It outlives a closed stderr, and its own
// forks cannot use its channel.
class Child {
 public:
  explicit Child(const std::function<void(Channel&)>& body, Offspring offspring = Offspring::left_alone);
  // For a process that another program starts and then orphans, while this process is a subreaper. Until `adopt` has
  // been called, `stop` can only close the channel.
  explicit Child(Channel channel) : offspring_(Offspring::left_alone), channel_(std::move(channel)) {}
  void adopt(pid_t process) { process_ = process; }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  Channel& channel() { return *channel_; }
  // Kills it if it still runs.
  ProcessEnd stop();

 private:
  pid_t process_ = -1;
  Offspring offspring_;
  std::optional<Channel> channel_;
};

}  // namespace warpsweep
