# A thin front for CMake. `make help` lists the goals.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZER := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
# These spend their time in other programs, so the sanitizers would learn little from them.
UNSANITIZED := ^package\.|^output\.linking|^programs\.(abi|builds|csmith)
SOURCES =  $(shell find src include tools tests bench examples -name '*.[ch]')
WITH_TESTS := RIFFLE_BUILD=$(BUILD) PYTHONPATH=tests PYTHONDONTWRITEBYTECODE=1
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-plain test-sanitized test-long fuzz lint format bench install package clean help
.NOTPARALLEL:

all: ## build the command and the libraries
	@tools/install-packages build
	@cmake -S . -B $(BUILD) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS)

demo: all ## compile a NEON kernel for every architecture, and run it here
	@examples/demo $(BUILD)/riffle

test: test-plain test-sanitized ## run the tests, installing the Debian packages that they need

test-plain: ## only the tests of the ordinary build; TESTS=regex picks some
	@tools/install-packages build test
	@$(MAKE) all
	@cmake --build $(BUILD) -j $(JOBS) --target test_programs
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error -R '$(or $(TESTS),.)'

test-sanitized: ## only the tests under ASan and UBSan, built by clang
	@tools/install-packages build test
	@cmake -S . -B $(SANITIZED) -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Sanitized --log-level=WARNING \
	    -DCMAKE_C_FLAGS_SANITIZED='-O1 -gline-tables-only $(SANITIZERS)' $(CMAKE_FLAGS)
	@cmake --build $(SANITIZED) -j $(JOBS) --target riffle test_programs
	@mkdir -p $(BUILD)/tests/programs && ln -sfn ../../tests/programs $(SANITIZED)/tests/programs
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	    ctest --test-dir $(SANITIZED) -j $(JOBS) --output-on-failure -R '$(or $(TESTS),.)' -E '$(UNSANITIZED)'

test-long: test-plain ## hunt for wrong code, for hours: generated IR and C on every target
	$(WITH_TESTS) python3 -m differential.hunt programs --count 100000
	for name in libraries csmith abi; do $(WITH_TESTS) RIFFLE_THOROUGH=1 python3 tests/programs/test_$$name.py || exit; done

fuzz: ## fuzz the compiler under ASan and UBSan; FUZZ_SECONDS is an hour by default
	@tools/install-packages build test
	@cmake -S . -B $(BUILD)/fuzzed -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Fuzzed --log-level=WARNING \
	    -DCMAKE_C_FLAGS_FUZZED='-O1 -gline-tables-only $(FUZZER) $(SANITIZERS)' $(CMAKE_FLAGS)
	@cmake --build $(BUILD)/fuzzed -j $(JOBS) --target riffle
	$(WITH_TESTS) RIFFLE_BUILD=$(BUILD)/fuzzed RIFFLE_FUZZ_SECONDS=$(or $(FUZZ_SECONDS),3600) python3 tests/fuzz/test_fuzz.py

lint: ## check the format, and run clang-tidy, flake8, mypy and shellcheck
	@tools/install-packages build test lint
	@$(MAKE) all
	@clang-format-22 --dry-run --Werror $(SOURCES)
	flake8 tests bench
	mypy --cache-dir $(BUILD)/mypy tests bench
	shellcheck .ci/run tools/install-packages examples/demo packaging/completion.bash
	run-clang-tidy-22 -p $(BUILD) -j $(JOBS) -quiet -hide-progress

format: ## reformat the C sources
	@clang-format-22 -i $(SOURCES)

bench: all ## measure compile time and run time beside llc
	@tools/install-packages test bench
	@$(WITH_TESTS) python3 bench/main.py $(BENCH_FLAGS)

install: all ## install under PREFIX, by default /usr/local
	cmake --install $(BUILD) $(if $(PREFIX),--prefix $(PREFIX))

package: all ## make a .deb and a tarball in the build folder
	cd $(BUILD) && cpack

clean: ## remove the build folder
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16
