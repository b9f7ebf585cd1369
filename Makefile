# A thin front for CMake. `make help` lists the goals.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
SEED ?= 0
COUNT ?= 100000
LLC_COUNT ?= 2000
CONDA ?= $(BUILD)/conda

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZER := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
# These spend their time in other programs, so the sanitizers would learn little from them.
UNSANITIZED := ^package\.|^distribution\.|^output\.linking|^programs\.(abi|builds|csmith|rust)|^bochs\.
UNSANITIZED := $(UNSANITIZED)|^clients\.(mesa|exec|exports)|^differential\.interpreter|^cli\.shuffle$$
UNSANITIZED := $(UNSANITIZED)|^programs\.(ciphers|conventions|other_floats)
COVERED := $(BUILD)/covered
# These link the library for themselves, without gcov's.
UNCOVERED := ^package\.|^fuzz\.|^cli\.docs|^clients\.exports
SOURCES = $(shell find src include tools tests bench examples -name '*.[ch]')
WITH_TESTS := RIFFLE_BUILD=$(BUILD) PYTHONPATH=tests PYTHONDONTWRITEBYTECODE=1
HUNT := $(WITH_TESTS) python3 -m differential.hunt --jobs $(JOBS)
FIXED_SUITES := operations idioms patterns intrinsics edges
THOROUGH := rules/test_rewrites programs/test_libraries programs/test_csmith programs/test_abi
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-programs test-plain test-sanitized test-long hunt hunt-llc test-thorough coverage fuzz
.PHONY: test-distribution
.PHONY: demo-mesa conda-clients test-clients piglit bench-clients lint format bench install package clean help
.NOTPARALLEL:

all: ## build the command and the libraries
	@tools/install-packages build
	@cmake -S . -B $(BUILD) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS)

demo: all ## compile a NEON kernel for every architecture, and run it here
	@examples/demo $(BUILD)/riffle

demo-mesa: all ## time glmark2 on Mesa, with LLVM and with riffle
	@tools/install-packages glmark2
	@examples/demo-mesa $(BUILD)/riffle

test: test-plain test-sanitized ## run the tests, installing the Debian packages that they need

test-programs:
	@tools/install-packages build test
	@$(MAKE) all
	@cmake --build $(BUILD) -j $(JOBS) --target test_programs

test-plain: test-programs ## only the tests of the ordinary build; TESTS=regex picks some
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error -R '$(or $(TESTS),.)'

test-sanitized: ## only the tests under ASan and UBSan, built by clang
	@tools/install-packages build test
	@cmake -S . -B $(SANITIZED) -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Sanitized --log-level=WARNING \
	    -DCMAKE_C_FLAGS_SANITIZED='-O1 -gline-tables-only $(SANITIZERS)' $(CMAKE_FLAGS)
	@cmake --build $(SANITIZED) -j $(JOBS) --target riffle riffle_llvm test_programs
	@mkdir -p $(BUILD)/tests/programs && ln -sfn ../../tests/programs $(SANITIZED)/tests/programs
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	    ctest --test-dir $(SANITIZED) -j $(JOBS) --output-on-failure -R '$(or $(TESTS),.)' -E '$(UNSANITIZED)'

test-long: hunt hunt-llc test-thorough ## the next three, which take hours

hunt: test-programs ## check COUNT generated programs from SEED on, and every operation, against the interpreter
	$(HUNT) programs --seed $(SEED) --count $(COUNT)
	for suite in $(FIXED_SUITES); do for level in 2 0; do \
	    $(HUNT) $$suite --seed $(SEED) --level $$level || exit; done; done

hunt-llc: test-programs ## check llc's code for LLC_COUNT of those programs against the interpreter too
	$(HUNT) programs --llc --seed $(SEED) --count $(LLC_COUNT)

test-thorough: test-programs ## check the rules exhaustively, and many more C programs
	for name in $(THOROUGH); do $(WITH_TESTS) RIFFLE_THOROUGH=1 python3 tests/$$name.py || exit; done

conda-clients: ## install Mesa 26 and Dr.Jit from conda-forge, in the folder CONDA
	@tools/install-clients $(CONDA)

test-clients: all conda-clients ## compare glmark2, Mesa 26 and Dr.Jit on riffle with the same on LLVM
	@tools/install-packages test glmark2
	for name in check_glmark2 test_mesa check_drjit; do \
	    $(WITH_TESTS) RIFFLE_CONDA=$(CONDA) python3 tests/clients/$$name.py || exit; done

piglit: all ## compare the verdicts of piglit's shader, format and blending tests likewise
	@tools/install-packages test piglit
	$(WITH_TESTS) python3 tests/clients/piglit.py $(PIGLIT_FLAGS)

test-distribution: all ## build Debian's source packages through `riffle cc`, and test them; PACKAGES picks some
	@tools/install-packages test distribution
	$(WITH_TESTS) JOBS=$(JOBS) python3 -m distribution.main $(PACKAGES)

coverage: ## report the lines, rules and instruction rows that the tests do not reach
	@tools/install-packages build test
	@cmake -S . -B $(COVERED) -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Covered -DCMAKE_C_FLAGS_COVERED='-O0 --coverage' \
	    -DCMAKE_PROJECT_INCLUDE=$(CURDIR)/tests/coverage/opcodes.cmake --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(COVERED) -j $(JOBS) --target riffle riffle_llvm test_programs
	@find $(COVERED) '(' -name '*.gcda' -o -name opcodes.txt ')' -delete
	RIFFLE_OPCODES=$(abspath $(COVERED))/opcodes.txt RIFFLE_TIMEOUT=600 \
	    ctest --test-dir $(COVERED) -j $(JOBS) --output-on-failure -R '$(or $(TESTS),.)' -E '$(UNCOVERED)'
	@$(WITH_TESTS) RIFFLE_BUILD=$(COVERED) python3 tests/coverage/report.py

fuzz: ## fuzz the compiler under ASan and UBSan; FUZZ_SECONDS is an hour by default
	@tools/install-packages build test
	@cmake -S . -B $(BUILD)/fuzzed -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Fuzzed --log-level=WARNING \
	    -DCMAKE_C_FLAGS_FUZZED='-O1 -gline-tables-only $(FUZZER) $(SANITIZERS)' $(CMAKE_FLAGS)
	@cmake --build $(BUILD)/fuzzed -j $(JOBS) --target riffle tool_intrinsics
	$(WITH_TESTS) RIFFLE_BUILD=$(BUILD)/fuzzed RIFFLE_FUZZ_SECONDS=$(or $(FUZZ_SECONDS),3600) python3 tests/fuzz/test_fuzz.py

lint: ## check the format, and run clang-tidy, flake8, mypy and shellcheck
	@tools/install-packages build test lint
	@$(MAKE) all
	@clang-format-22 --dry-run --Werror $(SOURCES)
	flake8 tests bench
	mypy --cache-dir $(BUILD)/mypy tests bench
	shellcheck .ci/run tools/install-* examples/demo* packaging/completion.bash
	run-clang-tidy-22 -p $(BUILD) -j $(JOBS) -quiet -hide-progress '^(?!.*/generated/)'

format: ## reformat the C sources
	@clang-format-22 -i $(SOURCES)

bench: all ## measure compile time and run time beside llc
	@tools/install-packages test bench
	@$(WITH_TESTS) RIFFLE_CONDA=$(CONDA) python3 bench/main.py $(BENCH_FLAGS)

bench-clients: conda-clients ## measure only Mesa and Dr.Jit; BENCH_FLAGS=--publish writes the figures into the docs
	@$(MAKE) bench BENCH_FLAGS='--only mesa mesa_26 drjit $(BENCH_FLAGS)'

install: all ## install under PREFIX, by default /usr/local
	cmake --install $(BUILD) $(if $(PREFIX),--prefix $(PREFIX))

package: all ## make a .deb and a tarball in the build folder
	cd $(BUILD) && cpack

clean: ## remove the build folder
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16
