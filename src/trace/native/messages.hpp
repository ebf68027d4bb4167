#pragma once

// The Protocol Buffers tags of a `.hwt` file's metadata. A tag, once released, keeps its meaning.

#include "heapwright/base/message.hpp"
#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::trace {

void members(auto& visit, Like<Layout> auto& layout) {
  visit(1, layout.header_size);
  visit(2, layout.reference_size);
  visit(3, layout.alignment);
}

void members(auto& visit, Like<Header> auto& header) {
  visit(1, header.features);
  visit(2, header.merge_span);
  visit(3, header.layout);
  visit(4, header.properties);
  visit(5, header.stack_span);
  visit(6, header.classes_with_uses);
}

void members(auto& visit, Like<Ending> auto& ending) {
  visit(1, ending.complete);
  visit(2, ending.stop_reason);
  visit(3, ending.zombies);
  visit(4, ending.warnings);
  visit(5, ending.exit_status);
}

void members(auto& visit, Like<Field> auto& field) {
  visit(1, field.name);
  visit(2, field.type);
  visit(3, field.declared_in);
  visit(4, field.offset);
  visit(5, field.strength);
}

void members(auto& visit, Like<Class> auto& type) {
  visit(1, type.name);
  visit(2, type.kind);
  visit(3, type.super);
  visit(4, type.base_size);
  visit(5, type.element_size);
  visit(6, type.references);
  visit(7, type.primitives);
  visit(8, type.application);
}

void members(auto& visit, Like<Frame> auto& frame) {
  visit(1, frame.method);
  visit(2, frame.file);
  visit(3, frame.line);
  visit(4, frame.application);
  visit(5, frame.caller);
}

void members(auto& visit, Like<Site> auto& site) {
  visit(1, site.type);
  visit(2, site.frame);
  visit(3, site.application_frame);
}

void members(auto& visit, Like<Static> auto& field) {
  visit(1, field.owner);
  visit(2, field.name);
  visit(3, field.offset);
}

void members(auto& visit, Like<Thread> auto& thread) {
  visit(1, thread.name);
  visit(2, thread.is_virtual);
}

}  // namespace heapwright::trace
