#pragma once

// The tables and sentences about a study, which the terminal and the page share.

#include <string>
#include <vector>

#include "heapwright/bench/changes.hpp"
#include "heapwright/bench/claims.hpp"

namespace heapwright::report {

struct StudyTable {
  std::string title;
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::size_t text_columns = 1;  ///< The first ones. The others hold figures.
};

/// A runtime's version, flags and variables.
std::string configuration_text(const bench::Configuration& runtime);
/// "webserver, size 100, 2 threads".
std::string subject_of(const bench::Result& result);
/// "ok", "out-of-memory in 2 of 5 runs" or "not run".
std::string outcome_text(const bench::Result& result);

/// One for each subject.
std::vector<StudyTable> result_tables(const bench::Summary& summary);
/// One for each topic.
std::vector<StudyTable> finding_tables(const std::vector<bench::Finding>& findings);
/// One for each measure in which any cell can be compared.
std::vector<StudyTable> change_tables(const bench::Changes& changes);
/// Whether a cell has a row in the table of `kCompared[index]`. A rise from 0 has one, though no ratio.
bool is_change_shown(const bench::Change& change, std::size_t index);

/// Labels and values: the method, the machines, the runtimes and the minimum heaps.
std::vector<std::pair<std::string, std::string>> study_facts(const bench::Summary& summary);
/// Why runs failed, a sentence for each cause.
std::vector<std::string> study_failures(const bench::Summary& summary);
/// What limits the figures.
std::vector<std::string> study_caveats(const bench::Summary& summary);

/// How many figures rose and fell, then what differs between the studies.
std::vector<std::string> change_notes(const bench::Changes& changes);

}  // namespace heapwright::report
