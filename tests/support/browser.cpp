#include "support/browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "model/text.hpp"
#include "support/fixtures.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

constexpr int window_height = 900;

std::string as_script_text(const std::string& text) { return nlohmann::json(text).dump(); }

std::string visible_elements(const std::string& selector) {
  return fmt::format("[...document.querySelectorAll({})].filter((one) => one.getClientRects().length > 0)",
                     as_script_text(selector));
}

void write_decoded(const std::filesystem::path& file, const std::string& base64) {
  write_file(file, base64);
  write_file(file, run_program({"base64", "--decode", file}).out);
}

// Chromium reads commands from descriptor 3, and answers on 4.
[[noreturn]] void become_chromium(const std::filesystem::path& folder, int socket) {
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--remote-debugging-pipe",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--disable-dev-shm-usage",
                                 "--hide-scrollbars",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--user-data-dir=" + (folder / "profile").string()};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int spare = fcntl(socket, F_DUPFD_CLOEXEC, 10);
  if (spare < 0 || std::freopen((folder / "chromium.log").c_str(), "w", stderr) == nullptr) _exit(127);
  dup2(spare, 3);
  dup2(spare, 4);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

}  // namespace

Browser::Browser(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to("connect to", "chromium");
  socket_ = Descriptor(ends[0]);
  {
    const Descriptor its_end(ends[1]);
    process_ = fork();
    if (process_ < 0) fail_to("start", "chromium");
    if (process_ == 0) become_chromium(folder_, its_end.get());
  }
  create_directories(folder_ / "downloads");
  call("Browser.setDownloadBehavior", {{"behavior", "allow"}, {"downloadPath", folder_ / "downloads"}});
  const Json target = call("Target.createTarget", {{"url", "about:blank"}});
  session_ = call("Target.attachToTarget", {{"targetId", target.at("targetId")}, {"flatten", true}}).at("sessionId");
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  resize(1200);
}

Browser::~Browser() {
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

Browser::Json Browser::call(const std::string& method, const Json& parameters) {
  Json command{{"id", ++last_command_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  const std::string sent = command.dump() + '\0';
  if (send(socket_.get(), sent.data(), sent.size(), MSG_NOSIGNAL) != std::ssize(sent)) fail_to("write to", "chromium");
  while (true) {
    const size_t end = unread_.find('\0');
    if (end == std::string::npos) {
      std::string more(1 << 18, '\0');
      const ssize_t count = read(socket_.get(), more.data(), more.size());
      if (count <= 0) throw std::runtime_error("chromium ended: " + read_file(folder_ / "chromium.log"));
      unread_.append(more, 0, static_cast<size_t>(count));
      continue;
    }
    const Json message = Json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    if (message.value("id", 0) != last_command_) continue;
    if (message.contains("error")) throw std::runtime_error(method + ": " + message.dump());
    return message.at("result");
  }
}

Browser::Json Browser::evaluate(const std::string& script) {
  const Json answer =
      call("Runtime.evaluate", {{"expression", script}, {"awaitPromise", true}, {"returnByValue", true}});
  if (answer.contains("exceptionDetails")) throw std::runtime_error(script + ": " + answer.at("result").dump());
  return answer.at("result").value("value", Json());
}

void Browser::wait_for_drawing() {
  evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

void Browser::open(const std::filesystem::path& page, const std::string& place) {
  evaluate("delete document.body.dataset.drawn");
  call("Page.navigate", {{"url", "file://" + page.string() + place}});
  if (!soon([&] { return evaluate("Boolean(document.body?.dataset.drawn || document.body?.dataset.error)") == true; }))
    throw std::runtime_error("the page was not drawn");
  wait_for_drawing();
}

void Browser::resize(int width) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", window_height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  wait_for_drawing();
}

void Browser::prefer_dark(bool is_dark) {
  const Json scheme{{"name", "prefers-color-scheme"}, {"value", is_dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", {{"features", Json::array({scheme})}});
  wait_for_drawing();
}

std::vector<std::string> Browser::texts(const std::string& selector) {
  return evaluate(visible_elements(selector) + ".map((one) => (one.innerText ?? one.textContent).trim())");
}

std::string Browser::text(const std::string& selector) { return join(texts(selector), "\n"); }

Browser::Json Browser::middle_of(const std::string& selector, const std::string& text) {
  Json middle = evaluate(fmt::format(R"({{
    const found = {}.find((one) => one.textContent.includes({}));
    found.scrollIntoView({{block: "center", inline: "center"}});
    const box = found.getClientRects()[0];
    ({{x: box.x + box.width / 2, y: box.y + box.height / 2}});
  }})",
                                     visible_elements(selector), as_script_text(text)));
  wait_for_drawing();
  return middle;
}

void Browser::click(const std::string& selector, const std::string& text) {
  Json event = middle_of(selector, text);
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event);
  }
  wait_for_drawing();
}

void Browser::type(const std::string& selector, const std::string& text) {
  click(selector);
  evaluate("document.activeElement.select()");
  call("Input.insertText", {{"text", text}});
}

void Browser::choose(const std::string& list, const std::string& option) {
  // It starts beside the option, so that one key reaches it.
  press(evaluate(fmt::format(R"({{
    const list = {}[0];
    const wanted = [...list.options].find((one) => one.text.includes({})).index;
    list.focus();
    list.selectedIndex = wanted > 0 ? wanted - 1 : 1;
    wanted > 0 ? "ArrowDown" : "ArrowUp";
  }})",
                             visible_elements("select[name='" + list + "']"), as_script_text(option))));
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{{"Tab", 9}, {"Enter", 13}, {"ArrowUp", 38}, {"ArrowDown", 40}};
  for (const char* type : {"keyDown", "keyUp"}) {
    call(
        "Input.dispatchKeyEvent",
        {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", codes.at(key)}, {"text", key == "Enter" ? "\r" : ""}});
  }
  wait_for_drawing();
}

void Browser::swipe_over(const std::string& selector) {
  call("Emulation.setTouchEmulationEnabled", {{"enabled", true}});
  Json finger = middle_of(selector, "");
  call("Input.dispatchTouchEvent", {{"type", "touchStart"}, {"touchPoints", Json::array({finger})}});
  for (int step = 0; step < 10; ++step) {
    finger.update({{"x", finger["x"].get<double>() + 2}, {"y", finger["y"].get<double>() - 15}});
    call("Input.dispatchTouchEvent", {{"type", "touchMove"}, {"touchPoints", Json::array({finger})}});
    wait_for_drawing();
  }
  call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", Json::array()}});
  wait_for_drawing();
}

std::string Browser::downloaded(const std::string& extension) {
  std::string bytes;
  soon([&] {
    for (const auto& file : std::filesystem::directory_iterator(folder_ / "downloads")) {
      if (file.path().extension() == extension) bytes = read_file(file);
    }
    return !bytes.empty();
  });
  return bytes;
}

void Browser::print_to(const std::filesystem::path& pdf) { write_decoded(pdf, call("Page.printToPDF").at("data")); }

void Browser::take_picture(const std::filesystem::path& png) {
  const Json whole = evaluate("({x: 0, y: 0, width: innerWidth, height: document.body.scrollHeight, scale: 1})");
  write_decoded(png, call("Page.captureScreenshot", {{"clip", whole}, {"captureBeyondViewport", true}}).at("data"));
}

}  // namespace warpsweep::test
