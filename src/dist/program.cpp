#include "heapwright/dist/program.hpp"

#include <stdexcept>

#include "heapwright/base/read_ahead.hpp"

namespace heapwright::dist {

Program::Program(const Subject& subject, const Options& options, const Progress& progress, bool reads_ahead)
    : progress_(progress), translator_(std::make_unique<Translator>(subject, options)) {
  if (!reads_ahead) return;
  ahead_ = std::make_unique<ReadAhead<Stretch>>([translator = translator_.get()](Stretch& stretch) {
    translator->fill(stretch);
    return !stretch.is_last;
  });
}

Program::~Program() = default;

void Program::refill() {
  if (stretch_->is_last) throw std::logic_error("a node ran past the end of the program");
  passed_ += stretch_->steps.size();
  next_ -= stretch_->steps.size();
  if (ahead_) {
    stretch_ = &ahead_->next();
  } else {
    translator_->fill(own_);
  }
  progress_(stretch_->fraction);
}

}  // namespace heapwright::dist
