#include "report/html/page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "page_files.hpp"
#include "report/html/changes.hpp"
#include "report/html/history.hpp"
#include "report/html/run_data.hpp"

namespace warpsweep::html {

void write_page(std::ostream& out, const std::vector<Results>& runs, const std::string& packed_plotly) {
  Json data{{"metrics", metric_descriptions()}};
  for (const Results& results : runs) {
    Json& run = data["runs"].emplace_back(run_data(results));
    if (&results != runs.data()) run["changes"] = changes_between(runs.front(), results);
  }
  if (runs.size() > 2) data["history"] = history_of(runs);
  std::string script;
  for (const char* file : {format_js, elements_js, colours_js, axes_js, figure_js, bar_charts_js, line_charts_js,
                           heat_maps_js, table_js, reasons_js, cases_js, problems_js, changes_js, history_js, page_js})
    script += file;

  // Every `<` in the data is escaped, so that no text in the data can close its <script> element early.
  const std::map<std::string_view, std::string> parts{
      {"style", page_css},
      {"script", script},
      {"data", boost::replace_all_copy(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c")},
      {"plotly", packed_plotly}};
  std::string_view rest = page_html;
  for (size_t open = 0; (open = rest.find("{{")) != std::string_view::npos; rest.remove_prefix(rest.find("}}") + 2))
    out << rest.substr(0, open) << parts.at(rest.substr(open + 2, rest.find("}}") - open - 2));
  out << rest;
}

}  // namespace warpsweep::html
