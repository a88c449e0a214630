// A headless Chromium with no network, driven as a user would: by real clicks, keys and swipes.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpsweep::test {

class Browser {
 public:
  using Json = nlohmann::json;

  // Its profile and downloads go in `folder`.
  explicit Browser(std::filesystem::path folder);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Returns once the report is drawn. `place` is a link's "#...".
  void open(const std::filesystem::path& page, const std::string& place = "");
  void resize(int width);
  void prefer_dark(bool is_dark);

  // Throws if the script does.
  Json evaluate(const std::string& script);
  // Of the elements that match and are not hidden.
  std::vector<std::string> texts(const std::string& selector);
  std::string text(const std::string& selector);

  // On the first such element that has this text.
  void click(const std::string& selector, const std::string& text = "");
  // Replaces what the input holds.
  void type(const std::string& selector, const std::string& text);
  // With the arrow keys, in the list of this name.
  void choose(const std::string& list, const std::string& option);
  // "Tab", "Enter", "ArrowDown" or "ArrowUp".
  void press(const std::string& key);
  // Upwards with one finger, from the middle of the element.
  void swipe_over(const std::string& selector);

  // Waits for a download with this extension, and returns its bytes.
  std::string downloaded(const std::string& extension);
  void print_to(const std::filesystem::path& pdf);
  void take_picture(const std::filesystem::path& png);

 private:
  // One command of the DevTools protocol.
  Json call(const std::string& method, const Json& parameters = Json::object());
  // Scrolls to it.
  Json middle_of(const std::string& selector, const std::string& text);
  void wait_for_drawing();

  std::filesystem::path folder_;
  pid_t process_ = -1;
  Descriptor socket_;
  std::string unread_, session_;
  int last_command_ = 0;
};

}  // namespace warpsweep::test
