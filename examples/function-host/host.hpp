#pragma once

#include <string>
#include <string_view>

/// The function that the host serves. `set_up` runs once. `handle` runs for each request, on any thread and
/// inside a `Request`, and gives the body of the reply, or nothing for a path that it does not know.
void set_up();
std::string handle(std::string_view path);
