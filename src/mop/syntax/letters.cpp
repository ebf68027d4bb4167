#include "heapwright/mop/syntax/letters.hpp"

#include <utf8cpp/utf8.h>

#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <cwctype>

#include "heapwright/base/error.hpp"

namespace heapwright::mop::syntax {
namespace {

locale_t unicode_locale() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr)
    fail("a MOP program that is not ASCII needs the C.UTF-8 locale, which is not installed");
  return locale;
}

}  // namespace

bool is_letter(char32_t point) {
  static const wctype_t combining = wctype_l("combining", unicode_locale());
  return iswalnum_l(point, unicode_locale()) != 0 || iswctype_l(point, combining, unicode_locale()) != 0;
}

std::size_t terminal_width(std::string_view text) {
  std::size_t width = 0;
  for (const char* next = text.begin(); next != text.end();) {
    const char32_t point = utf8::next(next, text.end());
    if (point < 0x80) {
      ++width;
      continue;
    }
    const locale_t before = uselocale(unicode_locale());      // There is no wcwidth_l.
    width += std::abs(wcwidth(static_cast<wchar_t>(point)));  // What is unknown is -1, and takes one.
    uselocale(before);
  }
  return width;
}

}  // namespace heapwright::mop::syntax
