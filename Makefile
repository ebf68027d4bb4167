# A thin front to the CMake presets. Each target first installs the packages that it lacks.

PREFIX ?= /usr/local
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
FUZZ ?= hwt trace mop log class
FUZZ_SECONDS ?= 600

.PHONY: all everything demo test sanitize fuzz lint bench install package clean configure
.NOTPARALLEL:

all: configure
	cmake --build --preset release --parallel $(JOBS) --target heapwright

# The program, with its tests and benchmarks.
everything: configure
	cmake --build --preset release --parallel $(JOBS)

configure:
	@tools/setup build
	cmake --preset release --log-level=WARNING $(CMAKE_FLAGS)

demo:
	@tools/setup build demo
	@$(MAKE) --no-print-directory all
	build/bin/heapwright run -o build/demo -- java -Xmx256m -cp /usr/share/java/h2.jar \
	  org.h2.tools.RunScript -url jdbc:h2:mem:shop -script examples/shop.sql
	@echo "Open the report: $(CURDIR)/build/demo/report.html"

test:
	@tools/setup build demo subjects test
	@$(MAKE) --no-print-directory everything
	jdks=$${HEAPWRIGHT_TEST_JDKS:-$$(tools/find-jdks)} && untested=$$(tools/find-runtimes) && \
	  HEAPWRIGHT_TEST_JDKS=$$jdks HEAPWRIGHT_UNTESTED=$$untested ctest --preset release --parallel $(JOBS)

# The unit tests, under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@tools/setup build
	cmake --preset sanitize --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset sanitize --parallel $(JOBS)
	ctest --preset sanitize --parallel $(JOBS)

fuzz: all
	@tools/setup fuzz
	cmake --preset fuzz --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset fuzz --parallel $(JOBS)
	printf '%s\n' $(FUZZ) | xargs -P $(JOBS) -I KIND tools/fuzz KIND $(FUZZ_SECONDS)

# `make lint FILES=src/heap` checks only those files or folders.
lint:
	@tools/setup build lint
	@$(MAKE) --no-print-directory all
	tools/lint $(FILES)

bench:
	@tools/setup build demo subjects bench
	@$(MAKE) --no-print-directory everything
	benchmarks/run

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	@tools/setup package
	cpack --config build/CPackConfig.cmake -B build

clean:
	rm -rf build
