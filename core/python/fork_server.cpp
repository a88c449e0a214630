#include "python/fork_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

std::string interpreter() {
  const std::string asked = environment("WARPSWEEP_PYTHON");
  std::string found = find_program(asked.empty() ? "python3" : asked);
  if (!found.empty()) return found;
  throw NoPython(asked.empty() ? "this spec runs Python, and there is no `python3` on the PATH; name an interpreter "
                                 "with WARPSWEEP_PYTHON"
                               : fmt::format("WARPSWEEP_PYTHON is `{}`, and there is no such program", asked));
}

// Returns only if the interpreter cannot be run.
void become_python(const std::string& python, const std::vector<std::string>& arguments) {
  const std::filesystem::path libraries = program_folder().parent_path() / "lib/warpsweep";
  std::vector<std::string> words{python, libraries / "python/warpsweep_host", libraries / "libwarpsweep.so"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  execv(python.c_str(), pointers_to(words).data());
}

Channel& server() {
  static Child process([python = interpreter()](Channel& channel) {
    fcntl(channel.descriptor(), F_SETFD, 0);
    become_python(python, {"serve", std::to_string(channel.descriptor())});
  });
  return process.channel();
}

// The server gets only a socket, in one byte's message, so that requests from several processes cannot interleave.
void send_socket(const Descriptor& socket) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int number = socket.get();
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  sendmsg(server().descriptor(), &message, MSG_NOSIGNAL);
}

Channel request(const PythonLibraries& libraries, const std::string& task, const std::string& argument) {
  server();  // Before the sockets exist, or the server's fork would hold them.
  auto [ours, theirs] = connected_sockets();
  send_socket(theirs);
  theirs = Descriptor();
  Channel channel(std::move(ours));
  const nlohmann::json fields{
      {"task", task}, {"libraries", libraries}, {"argument", argument}, {"priority", getpriority(PRIO_PROCESS, 0)}};
  channel.send({'t', fields.dump()});
  return channel;
}

std::optional<Message> wait_for_message(Channel& channel) {
  while (!channel.ready(std::chrono::milliseconds(100))) stop_if_asked();
  return channel.receive();
}

}  // namespace

void start_importing(const PythonLibraries& libraries) { request(libraries, "import", ""); }

Channel fork_python_worker(const PythonLibraries& libraries, const std::string& argument) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return request(libraries, "worker", argument);
}

std::string run_python_task(const PythonLibraries& libraries, const std::string& task, const std::string& argument) {
  Channel channel = request(libraries, task, argument);
  if (!wait_for_message(channel))
    throw NoPython(fmt::format("{} did not start, or crashed in importing its libraries", interpreter()));
  return wait_for_message(channel).value_or(Message{}).body;
}

std::map<std::string, std::string> python_versions(const PythonLibraries& libraries) {
  const std::string reply = run_python_task(libraries, "versions", nlohmann::json(libraries).dump());
  if (reply.empty()) throw NoPython(fmt::format("{} could not tell its libraries' versions", interpreter()));
  return nlohmann::json::parse(reply);
}

void run_again_within_python(const PythonLibraries& libraries, const std::vector<std::string>& words) {
  std::vector<std::string> arguments{"main", join(libraries, ",")};
  arguments.insert(arguments.end(), words.begin(), words.end());
  const std::string python = interpreter();
  become_python(python, arguments);
  fail_to("run", python);
}

}  // namespace warpsweep
