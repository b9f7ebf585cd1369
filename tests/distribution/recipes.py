"""How each package is built and tested."""

from distribution import Recipe

CTEST = "ctest --test-dir b -j $JOBS --output-on-failure --no-tests=error"

# The others read data that its build would download.
SIMDJSON_TESTS = ("unicode_tests minify_tests padded_string_tests dom/integer_tests dom/random_string_number_tests "
                  "dom/document_tests dom/pointercheck dom/trivially_copyable_test "
                  "ondemand/ondemand_array_tests ondemand/ondemand_json_pointer_tests ondemand/ondemand_number_tests "
                  "ondemand/ondemand_object_tests ondemand/ondemand_scalar_tests ondemand/ondemand_twitter_tests")

RECIPES = {
    # Its source has no tests but `lua -v`.
    "lua": Recipe("lua5.4",
                  """cd src && echo '#define DEB_HOST_MULTIARCH ""' > lua5.4-deb-multiarch.h
                  ls *.c | grep -v luac.c | xargs -P $JOBS -n 8 $CC $CFLAGS -DLUA_USE_LINUX -c
                  $CC $LDFLAGS *.o -lm -o lua""",
                  '$RUN src/lua -v && $RUN src/lua "$HERE/exercise.lua"', is_for_every_target=True),
    # Its tests compare it with zlib, which is not installed for the other targets.
    "libdeflate": Recipe("libdeflate",
                         """(cd zlib && printf '%s.c\\n' adler32 crc32 deflate inffast inflate inftrees trees zutil |
                             xargs -P $JOBS -n 4 $CC $CFLAGS -w -c && $AR rcs libz.a *.o)
                         LDFLAGS="$LDFLAGS -Lzlib" make -j $JOBS all test_programs""",
                         'cat lib/*.c > data && WRAPPER="$RUN" TESTDATA=data sh scripts/exec_tests.sh',
                         is_for_every_target=True, needs=("zlib",)),
    "lz4": Recipe("lz4", "make -j $JOBS", "make check"),
    "zstd": Recipe("libzstd", "make -j $JOBS -C programs zstd && make -C tests datagen", "make -C tests check"),
    "libsodium": Recipe("libsodium", "autoreconf -i && ./configure --disable-static && make -j $JOBS",
                        "make -j $JOBS check"),
    # Its tests of file modes fail for root, so they run as a user who has no rights in this namespace.
    "sqlite": Recipe("sqlite3", "./configure --disable-static && make -j $JOBS sqlite3 testfixture",
                     "unshare --user ./testfixture test/veryquick.test --verbose=0"),
    "fmt": Recipe("fmtlib", "$CMAKE -B b -DFMT_DOC=OFF && cmake --build b -j $JOBS", CTEST, is_for_every_target=True),
    "simdjson": Recipe("simdjson",
                       f"""$CMAKE -B b && cmake --build b
                       echo {SIMDJSON_TESTS} | xargs -P $JOBS -n 1 sh -c \\
                           '$CXX $CXXFLAGS -Iinclude -Itests -Isrc tests/$0.cpp b/libsimdjson.a -o tests/$0'""",
                       f"for name in {SIMDJSON_TESTS}; do tests/$name; done"),
    "highway": Recipe("highway", "$CMAKE -B b -DHWY_SYSTEM_GTEST=ON && cmake --build b -j $JOBS", CTEST),
    "eigen": Recipe("", """for flags in '' '-mavx2 -mfma'; do
                        $CXX $CXXFLAGS $flags -I/usr/include/eigen3 "$HERE/algebra.cpp" -o "algebra$flags"; done""",
                    './algebra && if grep -qw avx2 /proc/cpuinfo; then "./algebra-mavx2 -mfma"; fi'),
}
