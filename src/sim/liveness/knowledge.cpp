#include "heapwright/sim/liveness/knowledge.hpp"

#include <algorithm>

#include "heapwright/mop/liveness/annotations.hpp"
#include "heapwright/mop/program_of.hpp"

namespace heapwright::sim {

AnalyzedProgram::AnalyzedProgram(std::shared_ptr<const mop::Program> source, std::uint64_t effort)
    : program(std::move(source)),
      image(*program),
      analysis(*program, mop::liveness::Parameters::kFixed, effort),
      fields(image.types.size()),
      slots(program->fields.size()) {
  for (std::size_t type = 1; type < fields.size(); ++type) {
    if (image.types[type].is_array()) continue;
    for (const std::uint32_t field : program->instance_fields(image.types[type].base)) {
      if (!program->fields[field].type.is_reference()) continue;
      slots[field] = static_cast<std::uint32_t>(fields[type].size());
      fields[type].push_back(field);
    }
  }
}

std::shared_ptr<const Knowledge> gather_knowledge(const trace::Opener& open,
                                                  std::span<const std::string> collectors,
                                                  const Progress& progress) {
  const auto knowledge = std::make_shared<Knowledge>();
  if (std::ranges::count(collectors, "liveness") > 0) {
    const auto program = mop::program_of(open);
    if (!program) {
      throw UnfitTrace(
          "liveness analyses a MOP program, so it takes no other trace: use liveness-oracle, or make a "
          "program "
          "with 'heapwright mop lift --uses --no-tables'");
    }
    knowledge->program = std::make_shared<AnalyzedProgram>(program);
    knowledge->chosen = mop::liveness::annotated_allocations(*program);
  }
  if (std::ranges::count(collectors, "liveness-oracle") > 0)
    knowledge->last_uses = std::make_shared<LastUses>(open, progress);
  return knowledge;
}

}  // namespace heapwright::sim
